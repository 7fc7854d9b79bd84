/* SPDX-License-Identifier: BSD-2-Clause */
#include "fit.h"

#include <libfdt.h>

#include "board.h"
#include "features/signatures/signature.h"

#define FILE_NAME "image.itb"
#define MAX_FIT_SIZE GIB
#define NODE_ROOM (4 * KIB)

static int checked(int result)
{
	if (result < 0)
		die("cannot make the FIT: %s", fdt_strerror(result));
	return result;
}

static void add_string(void *tree, int node, const char *name, const char *text)
{
	if (text)
		checked(fdt_appendprop(tree, node, name, text, (int)strlen(text) + 1));
}

static void add_image(void *tree, const char *name, const struct fit_part *part)
{
	int node = checked(fdt_add_subnode(tree, fdt_path_offset(tree, "/images"), name));

	checked(fdt_setprop(tree, node, "data", part->bytes, (int)part->size));
	add_string(tree, node, "description", part->description);
	add_string(tree, node, "type", part->type);
	add_string(tree, node, "os", part->os);
	add_string(tree, node, "arch", "riscv");
	add_string(tree, node, "compression", "none");
	if (part->has_load)
		checked(fdt_setprop_u64(tree, node, "load", part->load));
	if (part->has_entry)
		checked(fdt_setprop_u64(tree, node, "entry", part->entry));
	add_string(tree, checked(fdt_add_subnode(tree, node, "hash")), "algo", "sha256");
}

/* mkimage fills the node in. It signs only the parts of the roles that `sign-images` lists. */
static void add_signature(void *tree, const struct hspv_key *key)
{
	static const char roles[] = "kernel\0ramdisk\0loadables";
	int node = checked(fdt_add_subnode(tree, fdt_path_offset(tree, "/configurations/config"),
					   "signature"));

	add_string(tree, node, "algo", hspv_key_algorithm(key));
	add_string(tree, node, "key-name-hint", key->name);
	checked(fdt_setprop(tree, node, "sign-images", roles, sizeof(roles)));
}

static void write_tree(const char *path, const struct fit *fit, const char *description)
{
	size_t size = NODE_ROOM + 2 * strlen(description);
	int configs;
	void *tree;

	for (size_t i = 0; i < fit->count; i++)
		size += NODE_ROOM + fit->parts[i].size;
	if (size > MAX_FIT_SIZE)
		refuse("the images are larger than the 1 GiB that one FIT may have");
	tree = need(calloc(1, size));
	checked(fdt_create_empty_tree(tree, (int)size));
	add_string(tree, 0, "description", description);
	/* U-Boot demands one. A constant keeps the output reproducible. */
	checked(fdt_setprop_u32(tree, 0, "timestamp", 0));
	checked(fdt_setprop_u32(tree, 0, "#address-cells", 2));
	configs = checked(fdt_add_subnode(tree, 0, "configurations"));
	add_string(tree, configs, "default", "config");
	add_string(tree, checked(fdt_add_subnode(tree, configs, "config")), "description",
		   description);
	checked(fdt_add_subnode(tree, 0, "images"));
	for (size_t i = 0; i < fit->count; i++) {
		char *name = text_of("%s-%zu", fit->parts[i].type, i);

		add_image(tree, name, &fit->parts[i]);
		add_string(tree, fdt_path_offset(tree, "/configurations/config"),
			   fit->parts[i].role, name);
		free(name);
	}
	if (fit->key)
		add_signature(tree, fit->key);
	checked(fdt_pack(tree));
	output_write(path, tree, fdt_totalsize(tree));
	free(tree);
}

/* mkimage hands its file's name to a shell of its own, which sees no name that the user chose. */
struct blob fit_make(const struct fit *fit, const char *description, unsigned int alignment)
{
	const char *path = temporary_path(FILE_NAME);
	char *directory = text_of("%.*s", (int)(strlen(path) - strlen(FILE_NAME)), path);
	char *block = text_of("%x", alignment);
	/* With no key, the words end at @fit->private_key. */
	const char *const argv[] = {
		"mkimage",	  "-E",	     "-B", block, "-F", fit->key ? "-G" : FILE_NAME,
		fit->private_key, FILE_NAME, NULL
	};
	struct captured mkimage;

	write_tree(path, fit, description);
	/* mkimage dates a signature, which would make each output differ. */
	if (fit->key && setenv("SOURCE_DATE_EPOCH", "0", 0))
		die("out of memory");
	mkimage = spawn_capture_in(directory, argv, "u-boot-tools", NULL);
	if (mkimage.status)
		die("mkimage failed:\n%s", mkimage.err.data);
	free(mkimage.out.data);
	free(mkimage.err.data);
	free(block);
	free(directory);
	return input_read(path, MAX_FIT_SIZE);
}
