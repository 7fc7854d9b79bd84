/* SPDX-License-Identifier: BSD-2-Clause */
#include "tree.h"

#define FDT_MAGIC 0xd00dfeedU

enum {
	HEADER_MAGIC = 0,
	HEADER_STRUCTURE = 2,
	HEADER_STRINGS = 3
};
enum {
	TOKEN_BEGIN_NODE = 1,
	TOKEN_PROPERTY = 3,
	TOKEN_NOP = 4,
	TOKEN_END = 9
};

/* A node is known by the token after its name. */
typedef const uint32_t *node_t;

struct property {
	const uint32_t *cells;
	size_t size;
};

static uint32_t cell(const void *cells, size_t index)
{
	const uint8_t *b = (const uint8_t *)cells + 4 * index;

	return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
}

static bool equal(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

static size_t string_size(const char *s)
{
	size_t size = 1;

	while (*s++)
		size++;
	return size;
}

static const uint32_t *next_token(const uint32_t *token)
{
	if (cell(token, 0) == TOKEN_BEGIN_NODE)
		return token + 1 + (string_size((const char *)(token + 1)) + 3) / 4;
	if (cell(token, 0) == TOKEN_PROPERTY)
		return token + 3 + (cell(token, 1) + 3) / 4;
	return token + 1;
}

/* Goes through all nodes, depth first. */
static node_t next_node(const uint32_t *token)
{
	for (; cell(token, 0) != TOKEN_END; token = next_token(token))
		if (cell(token, 0) == TOKEN_BEGIN_NODE)
			return next_token(token);
	return NULL;
}

static node_t root(const void *tree)
{
	if (!tree || cell(tree, HEADER_MAGIC) != FDT_MAGIC)
		return NULL;
	return next_node((const uint32_t *)tree + cell(tree, HEADER_STRUCTURE) / 4);
}

static struct property get(const void *tree, node_t node, const char *name)
{
	const char *strings = (const char *)tree + cell(tree, HEADER_STRINGS);

	for (; cell(node, 0) == TOKEN_PROPERTY || cell(node, 0) == TOKEN_NOP;
	     node = next_token(node))
		if (cell(node, 0) == TOKEN_PROPERTY && equal(strings + cell(node, 2), name))
			return (struct property){ node + 3, cell(node, 1) };
	return (struct property){ NULL, 0 };
}

static bool lists(struct property property, const char *wanted)
{
	const char *text = (const char *)property.cells;

	for (size_t at = 0; at < property.size; at += string_size(text + at))
		if (equal(text + at, wanted))
			return true;
	return false;
}

static uint32_t first_cell(struct property property)
{
	return property.size >= 4 ? cell(property.cells, 0) : 0;
}

/* Number @index of a node's `reg`: 0 for its address, and 1 for its size. */
static uint64_t reg_of(const void *tree, node_t node, size_t index)
{
	struct property reg = get(tree, node, "reg");

	return reg.size < 8 * (index + 1) ? 0
					  : (uint64_t)cell(reg.cells, 2 * index) << 32 |
						    cell(reg.cells, 2 * index + 1);
}

static node_t find_enabled(const void *tree, const char *compatible)
{
	node_t node = root(tree);

	while (node &&
	       (!lists(get(tree, node, "compatible"), compatible) ||
		get(tree, node, "hspv,link").size || lists(get(tree, node, "status"), "disabled")))
		node = next_node(node);
	return node;
}

/* The phandle of the hart's own interrupt controller, or 0. */
static uint32_t hart_controller(const void *tree, unsigned long hart)
{
	bool in_hart = false;

	for (node_t node = root(tree); node; node = next_node(node)) {
		if (lists(get(tree, node, "device_type"), "cpu"))
			in_hart = first_cell(get(tree, node, "reg")) == hart;
		else if (in_hart && lists(get(tree, node, "compatible"), "riscv,cpu-intc"))
			return first_cell(get(tree, node, "phandle"));
	}
	return 0;
}

static bool read_device(const void *tree, node_t node, struct tree_device *device)
{
	struct property extended, specifier;

	if (!node)
		return false;
	device->base = reg_of(tree, node, 0);
	extended = get(tree, node, "interrupts-extended");
	/* The first cell of that is the controller. */
	specifier = extended.size >= 8 ? (struct property){ extended.cells + 1, extended.size - 4 }
				       : get(tree, node, "interrupts");
	device->source = first_cell(specifier);
	device->trigger = specifier.size >= 8 ? cell(specifier.cells, 1) : 0;
	device->register_shift = first_cell(get(tree, node, "reg-shift"));
	return true;
}

bool tree_find_device(const void *tree, const char *compatible, struct tree_device *device)
{
	return read_device(tree, find_enabled(tree, compatible), device);
}

bool tree_find_channel(const void *tree, const char *kind, struct tree_device *device)
{
	node_t node = root(tree);

	while (node && !get(tree, node, kind).size)
		node = next_node(node);
	return read_device(tree, node, device);
}

void *tree_find_region(const void *tree, const char *label, size_t *size)
{
	node_t node = root(tree);

	while (node && !lists(get(tree, node, "label"), label))
		node = next_node(node);
	if (!node)
		return NULL;
	*size = reg_of(tree, node, 1);
	return (void *)reg_of(tree, node, 0);
}

/* The position of the hart's S-mode interrupt in the `interrupts-extended` of a controller. */
static bool find_position(const void *tree, node_t node, unsigned long hart, uint32_t *position)
{
	struct property lines = get(tree, node, "interrupts-extended");
	uint32_t controller = hart_controller(tree, hart);

	for (size_t i = 0; i < lines.size / 8; i++) {
		if (cell(lines.cells, 2 * i) == controller &&
		    cell(lines.cells, 2 * i + 1) == IRQ_S_EXTERNAL) {
			*position = (uint32_t)i;
			return true;
		}
	}
	return false;
}

bool tree_find_plic(const void *tree, unsigned long hart, uintptr_t *base, uint32_t *context)
{
	node_t plic = find_enabled(tree, "sifive,plic-1.0.0");

	if (!plic)
		return false;
	*base = reg_of(tree, plic, 0);
	return find_position(tree, plic, hart, context);
}

/* Turns the hart's position in the IMSIC into its index, which is a field of its file's address. */
static bool find_index(const void *tree, node_t imsic, uint32_t *index)
{
	uint32_t shift = 12 + first_cell(get(tree, imsic, "riscv,guest-index-bits"));
	struct property bits = get(tree, imsic, "riscv,hart-index-bits");
	uint64_t offset = (uint64_t)*index << shift;

	for (size_t i = 0; bits.size && reg_of(tree, imsic, i + 1); i += 2) {
		if (offset < reg_of(tree, imsic, i + 1)) {
			*index = (reg_of(tree, imsic, i) + offset) >> shift &
				 ((1U << first_cell(bits)) - 1);
			return true;
		}
		offset -= reg_of(tree, imsic, i + 1);
	}
	return !bits.size;
}

bool tree_find_aplic(const void *tree, unsigned long hart, struct tree_irqchip *chip)
{
	node_t aplic = root(tree), imsic = root(tree);
	uint32_t parent;

	while (aplic && (!lists(get(tree, aplic, "compatible"), "riscv,aplic") ||
			 get(tree, aplic, "riscv,children").size))
		aplic = next_node(aplic);
	if (!aplic)
		return false;
	parent = first_cell(get(tree, aplic, "msi-parent"));
	chip->kind = parent ? TREE_APLIC_MSI : TREE_APLIC_DIRECT;
	chip->base = reg_of(tree, aplic, 0);
	if (!parent)
		return find_position(tree, aplic, hart, &chip->index);
	while (imsic && first_cell(get(tree, imsic, "phandle")) != parent)
		imsic = next_node(imsic);
	return imsic && find_position(tree, imsic, hart, &chip->index) &&
	       find_index(tree, imsic, &chip->index);
}
