/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes one partition's tree with libfdt. The first error sticks, so calls need no check. */
#ifndef HSPV_PLANNER_DTB_WRITER_H
#define HSPV_PLANNER_DTB_WRITER_H

#include <libfdt.h>

#include "planner/dtb/dtb.h"

/* A range of a child of /reserved-memory, as the partition's tree has it. */
struct hspv_reservation {
	struct hspv_range range;
	const struct hspv_node *node;
	bool no_map; /* It covers RAM that the OS must not map. */
};

struct hspv_writer {
	struct hspv_planner *p;
	const struct hspv_partition *partition;
	uint8_t owner;
	uint32_t bit; /* The owner's bit in a bitmap of partitions. */
	void *blob;
	int error;
	bool has_stdout;				 /* A module has written `stdout-path`. */
	HSPV_LIST(struct hspv_reservation) reservations; /* The board's. */
	/* What needs a no-map node. Both sets lack @reservations, as no two nodes may overlap. */
	struct hspv_set foreign;    /* The RAM that is not the owner's. */
	struct hspv_set restricted; /* The owner's RAM that is shared, or lacks rights. */
};

/* write.c */
void hspv_write_modules(struct hspv_writer *w, enum hspv_tree_part part);
void hspv_write_begin(struct hspv_writer *w, const char *name);
void hspv_write_end(struct hspv_writer *w);
void hspv_write_bytes(struct hspv_writer *w, const char *name, const void *data, size_t size);
void hspv_write_string(struct hspv_writer *w, const char *name, const char *string);
void hspv_write_u32(struct hspv_writer *w, const char *name, uint32_t value);
/* Adds a property of @size bytes. Returns where to put its value, or NULL after an error. */
void *hspv_write_room(struct hspv_writer *w, const char *name, size_t size);

/* memory.c */
/* Writes @range as an entry of `reg` on @bus, and returns the number of cells: at most 4. */
size_t hspv_put_range(fdt32_t *cells, const struct hspv_node *bus, struct hspv_range range);
/* Opens a node named @kind with @range as its address and `reg`. */
void hspv_write_range(struct hspv_writer *w, const struct hspv_node *bus, const char *kind,
		      struct hspv_range range);
void hspv_write_memory(struct hspv_writer *w);

/* reserved.c */
/*
 * Fills in the writer's reservations and sets. It allocates, so it must come before the tree is
 * begun in the arena's free end.
 */
void hspv_find_reservations(struct hspv_writer *w);
/* Writes the /memreserve/ entries, which come before every node. */
void hspv_write_reservation_block(struct hspv_writer *w);
/* Writes the `reg` of @node if that is a reservation of the board. False for any other node. */
bool hspv_write_reservation(struct hspv_writer *w, const struct hspv_node *node);
/* Writes the no-map nodes into the open /reserved-memory, which has the cells of @bus. */
void hspv_write_no_map(struct hspv_writer *w, const struct hspv_node *bus);

/* chosen.c: the properties of the open /chosen. */
void hspv_write_chosen(struct hspv_writer *w);

#endif
