/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the IMSICs, and describes each partition's own interrupt files to it. The harts in an
 * IMSIC's `interrupts-extended` have their files in that order in the ranges of its `reg`. A hart's
 * index is made of two fields of that address: its group, and its number in the group.
 */
#include "base/cause.h"
#include "drivers/aia/plan.h"

#define HART_BITS "riscv,hart-index-bits"
#define MIN_GROUP_SHIFT 24U

struct imsic {
	struct hspv_node *node;
	const struct hspv_prop *harts;
	uint32_t guest_bits, hart_bits, group_bits, group_shift;
};

static struct imsic imsic_of(struct hspv_node *node)
{
	struct imsic imsic = {
		.node = node,
		.harts = hspv_prop(node, "interrupts-extended"),
		.guest_bits = hspv_node_u32(node, "riscv,guest-index-bits", 0),
		.group_bits = hspv_node_u32(node, "riscv,group-index-bits", 0),
		.group_shift = hspv_node_u32(node, "riscv,group-index-shift", MIN_GROUP_SHIFT),
	};

	while (UINT32_C(1) << imsic.hart_bits < hspv_prop_cells(imsic.harts) / 2)
		imsic.hart_bits++;
	imsic.hart_bits = hspv_node_u32(node, HART_BITS, imsic.hart_bits);
	return imsic;
}

/* Whether the APLIC's registers can hold the widths and positions of the address's fields. */
static bool has_usable_fields(const struct imsic *imsic)
{
	return imsic->guest_bits <= 7 && imsic->hart_bits <= 14 && imsic->group_bits <= 7 &&
	       imsic->hart_bits + imsic->group_bits <= 14 &&
	       imsic->group_shift - MIN_GROUP_SHIFT < 32 &&
	       (!imsic->group_bits ||
		imsic->group_shift >= 12 + imsic->guest_bits + imsic->hart_bits);
}

/* The files of entry @position, and in @window the range that holds them. 0 if none does. */
static uint64_t files_at(struct hspv_planner *p, const struct imsic *imsic, uint32_t position,
			 uint32_t *window)
{
	const struct hspv_device *device = hspv_device_of(p, imsic->node);
	uint64_t stride = HSPV_PAGE_SIZE << imsic->guest_bits, offset = position * stride;

	for (*window = 0; device && *window < device->window_count; ++*window) {
		struct hspv_range range = device->windows[*window];

		if (offset < hspv_range_size(range))
			return offset + stride <= hspv_range_size(range) ? range.base + offset : 0;
		offset -= hspv_align_up(hspv_range_size(range), stride);
	}
	return 0;
}

static uint64_t field(uint64_t address, uint32_t shift, uint32_t bits)
{
	return address & ((UINT64_C(1) << bits) - 1) << shift;
}

/* The hart index of the files at @address. */
static uint16_t index_of(const struct imsic *imsic, uint64_t address)
{
	uint32_t shift = 12 + imsic->guest_bits;

	return (uint16_t)(field(address, shift, imsic->hart_bits) >> shift |
			  field(address, imsic->group_shift, imsic->group_bits) >>
				  imsic->group_shift << imsic->hart_bits);
}

/* Fills in one pair of the APLIC's address registers, with the groups of the @supervisor IMSIC. */
static void encode(struct hspv_planner *p, const struct imsic *imsic,
		   const struct imsic *supervisor, uint32_t *pair)
{
	uint32_t window;
	uint64_t base = files_at(p, imsic, 0, &window);

	base -= field(base, 0, 12 + imsic->guest_bits + imsic->hart_bits);
	base -= field(base, imsic->group_shift, imsic->group_bits);
	pair[0] = (uint32_t)(base >> 12);
	pair[1] = (uint32_t)(base >> 44 & 0xfff) | imsic->guest_bits << HSPV_MSIADDR_LHXS |
		  supervisor->hart_bits << HSPV_MSIADDR_LHXW |
		  supervisor->group_bits << HSPV_MSIADDR_HHXW |
		  (supervisor->group_shift - MIN_GROUP_SHIFT) << HSPV_MSIADDR_HHXS;
}

/* Gives each hart its files and its index. False after an error. */
static bool read_files(struct hspv_planner *p, struct hspv_aia *aia, const struct imsic *imsic)
{
	uint64_t *files = hspv_arena_alloc(p->arena, p->plan->hart_count, sizeof(*files));
	uint32_t count = hspv_prop_cells(imsic->harts) / 2, window;

	for (uint32_t i = 0; files && i < count; i++) {
		struct hspv_hart *hart = hspv_aia_hart_at(p, imsic->harts, i, HSPV_LINE_SUPERVISOR);
		uint64_t address = files_at(p, imsic, i, &window);
		uint16_t index = index_of(imsic, address);
		bool own = hart && hart->context == HSPV_NO_CONTEXT && address &&
			   hspv_aplic_msi_address(aia->msi_config, 2, index) == address;

		hspv_for_each(other, p->plan->harts, p->plan->hart_count)
			own = own && other->context != index;
		if (!own) {
			hspv_diagnose(
				p, HSPV_BAD_DEVICE, imsic->node, "interrupts-extended",
				"entry %u must be a hart of its own with interrupt 9, and reg "
				"must hold its files where the index bits say",
				i);
			return false;
		}
		hart->context = index;
		hart->supervisor = true;
		files[hart - p->plan->harts] = address;
	}
	aia->files = files;
	aia->file_size = (uint32_t)HSPV_PAGE_SIZE << imsic->guest_bits;
	return files;
}

/*
 * The APLIC finds both of a hart's files by one index. A hart whose machine-level file is not where
 * that index leads gets no M-mode context, which NMIs and DMA filters need.
 */
static void read_machine_files(struct hspv_planner *p, struct hspv_aia *aia,
			       const struct imsic *imsic)
{
	uint32_t count = HSPV_MIN(hspv_prop_cells(imsic->harts) / 2, HSPV_APLIC_MAX_HARTS), window;

	for (uint32_t i = 0; i < count; i++) {
		struct hspv_hart *hart = hspv_aia_hart_at(p, imsic->harts, i, HSPV_LINE_MACHINE);
		uint64_t address = hart ? files_at(p, imsic, i, &window) : 0;

		if (address && hspv_aplic_msi_address(aia->msi_config, 0, hart->context) == address)
			hart->machine_context = hart->context;
	}
}

/* The `msi-parent` of @domain. NULL after an error, if that is no IMSIC. */
static struct hspv_node *find_imsic(struct hspv_planner *p, struct hspv_node *domain)
{
	struct hspv_node *node = hspv_tree_target(&p->tree, hspv_prop(domain, "msi-parent"), 0);

	if (!hspv_node_compatible(node, "riscv,imsics") || !hspv_device_of(p, node) ||
	    !hspv_prop_cells(hspv_prop(node, "interrupts-extended"))) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, domain, "msi-parent",
			      "both domains of an APLIC in MSI mode need an IMSIC, with reg and "
			      "interrupts-extended");
		return NULL;
	}
	node->firmware = true;
	return node;
}

bool hspv_read_imsics(struct hspv_planner *p, struct hspv_aia_planner *a)
{
	struct imsic supervisor, machine;

	a->imsic = find_imsic(p, p->tree.irqchip);
	a->machine_imsic = a->imsic ? find_imsic(p, a->machine_domain) : NULL;
	if (!a->machine_imsic)
		return false;
	supervisor = imsic_of(a->imsic);
	machine = imsic_of(a->machine_imsic);
	if (!has_usable_fields(&supervisor) || !has_usable_fields(&machine)) {
		hspv_diagnose(
			p, HSPV_BAD_DEVICE,
			has_usable_fields(&machine) ? a->imsic : a->machine_imsic, HART_BITS,
			"an APLIC cannot address files with these guest, hart and group bits");
		return false;
	}
	if (!hspv_node_okay(a->imsic) || supervisor.harts->size % 8 ||
	    hspv_prop(a->imsic, "reg") == NULL ||
	    hspv_prop_cells(hspv_prop(a->imsic, "reg")) !=
		    hspv_device_of(p, a->imsic)->window_count *
			    (hspv_address_cells(a->imsic->parent) +
			     hspv_size_cells(a->imsic->parent))) {
		hspv_diagnose(p, HSPV_BAD_DEVICE, a->imsic, "",
			      "it must be enabled, with no empty range in reg, and with two cells "
			      "for each hart");
		return false;
	}
	encode(p, &machine, &supervisor, a->aia.msi_config);
	encode(p, &supervisor, &supervisor, a->aia.msi_config + 2);
	if (!read_files(p, &a->aia, &supervisor))
		return false;
	read_machine_files(p, &a->aia, &machine);
	a->imsic->common = true;
	p->has_ipis = hspv_node_okay(a->machine_imsic);
	return true;
}

void hspv_find_files(struct hspv_planner *p, uint8_t owner, struct hspv_set *files)
{
	const struct hspv_aia *aia = p->plan->aia;

	for (uint32_t i = 0; aia->files && i < p->plan->hart_count; i++)
		if (p->plan->harts[i].owner == owner && aia->files[i])
			hspv_set_add(p->arena, files,
				     (struct hspv_range){ aia->files[i],
							  aia->files[i] + aia->file_size });
}

static bool is_own(const struct hspv_writer *w, const struct imsic *imsic, uint32_t position)
{
	return hspv_aia_hart_at(w->p, imsic->harts, position, HSPV_LINE_SUPERVISOR)->owner ==
	       w->owner;
}

/* Writes the files of entry @position as an entry of `reg`, at their address on the IMSIC's bus. */
static size_t put_files(const struct hspv_writer *w, const struct imsic *imsic, uint32_t position,
			fdt32_t *cells)
{
	const struct hspv_node *bus = imsic->node->parent;
	uint32_t window, width = hspv_address_cells(bus);
	uint64_t base = files_at(w->p, imsic, position, &window);

	base -= hspv_device_of(w->p, imsic->node)->windows[window].base;
	base += hspv_prop_number(hspv_prop(imsic->node, "reg"),
				 window * (width + hspv_size_cells(bus)), width);
	return hspv_put_range(cells, bus,
			      (struct hspv_range){ base, base + w->p->plan->aia->file_size });
}

/*
 * The node lists only the partition's harts, as Linux stops at an entry with the line -1. Their
 * indexes stay the board's, since each has its own range and the number of index bits is stated.
 */
bool hspv_write_imsic(struct hspv_writer *w, const struct hspv_prop *prop)
{
	/* Read first, or clang-tidy takes @prop for NULL where it equals imsic.harts. */
	const char *name = prop->name;
	struct imsic imsic = imsic_of(hspv_aia_planner(w->p)->imsic);
	const struct hspv_node *bus = imsic.node->parent;
	uint32_t count = hspv_prop_cells(imsic.harts) / 2, own = 0;
	size_t width = prop == imsic.harts ? 2 : hspv_address_cells(bus) + hspv_size_cells(bus);
	fdt32_t *cells;

	if (prop != imsic.harts && prop != hspv_prop(imsic.node, "reg"))
		return false;
	for (uint32_t i = 0; i < count; i++)
		own += is_own(w, &imsic, i);
	cells = hspv_write_room(w, name, 4 * width * own);
	for (uint32_t i = 0; cells && i < count; i++) {
		if (!is_own(w, &imsic, i))
			continue;
		if (prop == imsic.harts)
			__builtin_memcpy(cells, prop->data + 8 * (size_t)i, 8);
		else
			(void)put_files(w, &imsic, i, cells);
		cells += width;
	}
	if (prop == imsic.harts && !hspv_prop(imsic.node, HART_BITS))
		hspv_write_u32(w, HART_BITS, imsic.hart_bits);
	return true;
}
