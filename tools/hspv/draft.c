/* SPDX-License-Identifier: BSD-2-Clause */
#include "draft.h"

#include <inttypes.h>
#include <libfdt.h>

#include "describe.h"

bool draft_is_named(const struct hspv_device *device, const char *name)
{
	return !strncmp(strrchr(device->path, '/') + 1, name, strlen(name));
}

bool draft_is_enabled(const struct draft *draft, const struct hspv_device *device)
{
	return board_node_enabled(draft->tree, fdt_path_offset(draft->tree, device->path));
}

static void put_reference(FILE *out, const void *tree, int node)
{
	char path[MAX_PATH];

	fprintf(out, "&{%s}", fdt_get_path(tree, node, path, sizeof(path)) ? "" : path);
}

static void put_cells(FILE *out, uint64_t value, int count)
{
	if (count > 1)
		fprintf(out, "0x%" PRIx64 " ", value >> 32);
	fprintf(out, "0x%" PRIx32, (uint32_t)value);
}

static void write_clint(FILE *out, const struct draft *draft)
{
	struct hspv_range clint = draft->board->soc->clint;
	const void *tree = draft->tree;
	const char *separator = "";
	int cpu;

	fprintf(out,
		"// The firmware needs the CLINT for its timer and to start harts. This tree omits "
		"it.\n"
		"/ {\n\tclint@%" PRIx64 " {\n\t\tcompatible = \"sifive,clint0\";\n\t\treg = <",
		clint.base);
	put_cells(out, clint.base, fdt_address_cells(tree, 0));
	fputc(' ', out);
	put_cells(out, hspv_range_size(clint), fdt_size_cells(tree, 0));
	fputs(">;\n\t\tinterrupts-extended =", out);
	fdt_for_each_subnode(cpu, tree, fdt_path_offset(tree, "/cpus"))
	{
		int local = fdt_subnode_offset(tree, cpu, "interrupt-controller");

		/* Machine software and timer interrupts. */
		for (int line = 3; line <= 7 && local >= 0; line += 4) {
			fprintf(out, "%s\n\t\t\t<", separator);
			put_reference(out, tree, local);
			fprintf(out, " %d>", line);
			separator = ",";
		}
	}
	fputs(";\n\t};\n};\n\n", out);
}

static bool has_images(const struct draft *draft)
{
	return !hspv_range_empty(draft->rt_image);
}

static void write_region(FILE *out, const char *label, const char *name, struct hspv_range range)
{
	fprintf(out, "\t%s: %s {\n\t\tcompatible = \"opensbi,domain,memregion\";\n\t\tbase = <",
		label, name);
	put_cells(out, range.base, 2);
	fputs(">;\n\t\thspv,size = <", out);
	put_cells(out, hspv_range_size(range), 2);
	fputs(">;\n\t};\n\n", out);
}

static void write_images(FILE *out, const struct draft *draft)
{
	fprintf(out,
		"\t// `hspv pack` and `hspv run` put each side's image in a region of the "
		"firmware,\n"
		"\t// which loads it at every start. %s for rt's program:\n",
		size_text(hspv_range_size(draft->rt_image)).text);
	write_region(out, "rt_image", "rt-image", draft->rt_image);
	fprintf(out, "\t// %s for Linux and its initrd, or for U-Boot:\n",
		size_text(hspv_range_size(draft->linux_image)).text);
	write_region(out, "linux_image", "linux-image", draft->linux_image);
}

static void write_rt(FILE *out, const struct draft *draft)
{
	if (draft->why_ram)
		fprintf(out, "\t// %s\n", draft->why_ram);
	fprintf(out,
		"\t// %s, aligned to its size so that it takes one PMP entry.\n"
		"\trt_ram: rt-ram {\n\t\tcompatible = \"opensbi,domain,memregion\";\n\t\tbase = <",
		size_text(hspv_range_size(draft->ram)).text);
	put_cells(out, draft->ram.base, 2);
	fprintf(out,
		">;\n\t\torder = <%d>;\n\t};\n\n"
		"\t// An RTOS or a bare-metal program. It starts at the base of its RAM, in "
		"S-mode.\n"
		"\trt {\n\t\tcompatible = \"opensbi,domain,instance\";\n\t\tpossible-harts = <",
		__builtin_ctzll(hspv_range_size(draft->ram)));
	put_reference(out, draft->tree, draft->cpu);
	fputs(">;\n\t\tregions = <&rt_ram 0x38>; // read, write, execute\n", out);
	if (draft->device)
		fprintf(out,
			"\t\t// Each device comes with its registers and its interrupts.\n"
			"%s\t\tpossible-devices = <&{%s}>;\n",
			draft->device_traps
				? "\t\t// No free one can have a PMP entry, so its accesses trap.\n"
				: "",
			draft->device);
	else
		fputs("\t\t// No UART or RTC is free. List its devices in possible-devices.\n",
		      out);
	if (has_images(draft))
		fputs("\t\thspv,image = <&rt_image>;\n", out);
	fputs("\t};\n\n", out);
}

static void write_direct_devices(FILE *out, const struct draft *draft)
{
	bool any = false;

	for (uint32_t i = 0; i < draft->board->device_count; i++) {
		const struct hspv_device *device = &draft->board->devices[i];

		if ((!draft_is_named(device, "mmc@") && !draft_is_named(device, "ethernet@")) ||
		    !draft_is_enabled(draft, device))
			continue;
		fprintf(out, "%s\n\t\t\t<&{%s}>",
			any ? ","
			    : "\t\t// A device that gets no PMP entry works, but each access "
			      "traps. Not these:\n"
			      "\t\thspv,direct-devices =",
			device->path);
		any = true;
	}
	if (any)
		fputs(";\n", out);
}

static void write_pools(FILE *out, const struct draft *draft)
{
	for (size_t i = 0; i < draft->pool_count; i++) {
		char label[32], name[32];

		snprintf(label, sizeof(label), "pool_%zu", i);
		snprintf(name, sizeof(name), "pool-%zu", i);
		fputs("\t// The board has a DMA pool here. As a region, it keeps its DMA window.\n",
		      out);
		write_region(out, label, name, draft->pools[i]);
	}
}

void draft_write(FILE *out, const struct draft *draft)
{
	fputs("// Two partitions for ", out);
	for (const char *c = board_model(draft->tree); *c; c++)
		fputc(*c >= ' ' && *c <= '~' ? *c : '?', out);
	fputs(".\n// This is appended to the board's tree. After an edit, run `hspv check`.\n",
	      out);
	fputs(has_images(draft)
		      ? "// Either side can reboot while the other runs on.\n\n"
		      : "// A side that reboots stays halted. With `hspv init --reboot` it "
			"comes back.\n\n",
	      out);
	if (draft->add_clint)
		write_clint(out, draft);
	fputs(CONFIG_START, out);
	if (draft->firmware_size)
		fprintf(out,
			"\t// The firmware needs this much for so large a board.\n"
			"\thspv,firmware-size = <0x%" PRIx64 ">;\n\n",
			draft->firmware_size);
	if (has_images(draft))
		write_images(out, draft);
	write_rt(out, draft);
	write_pools(out, draft);
	fputs("\t// Every hart, byte of RAM and enabled device that is left.\n"
	      "\tlinux {\n\t\tcompatible = \"opensbi,domain,instance\";\n"
	      "\t\thspv,owns-remainder;\n",
	      out);
	for (size_t i = 0; i < draft->pool_count; i++)
		fprintf(out, "%s<&pool_%zu 0x38>%s", i ? "" : "\t\tregions = ", i,
			i + 1 < draft->pool_count ? ", " : ";\n");
	if (has_images(draft))
		fputs("\t\thspv,image = <&linux_image>;\n"
		      "\t\t// With this, hspvctl can stop, load and start rt:\n"
		      "\t\t// hspv,manages = <&{" CONFIG_PATH "/rt}>;\n",
		      out);
	if (draft->name_direct)
		write_direct_devices(out, draft);
	if (draft->linux_entry) {
		fprintf(out, "\t\t// %s%s\n\t\tnext-addr = <", draft->why_entry,
			has_images(draft) ? "" : "\n\t\t// The boot loader must load Linux here.");
		put_cells(out, draft->linux_entry, 2);
		fputs(">;\n", out);
	}
	fputs("\t\t// With this, its reboot and power-off act on rt too:\n"
	      "\t\t// system-reset-allowed;\n\t};\n}; }; };\n",
	      out);
}
