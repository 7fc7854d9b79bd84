// SPDX-License-Identifier: BSD-2-Clause
#include "page.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define TREE "/proc/device-tree"
#define COMPATIBLE "hspv,control"
#define CELL_BYTES 4

/* Returns how many bytes it read: 0 if @node, a directory, has no such property. */
static size_t property(int node, const char *name, void *value, size_t room)
{
	int file = openat(node, name, O_RDONLY);
	ssize_t size;

	if (file < 0)
		return 0;
	size = read(file, value, room);
	close(file);
	return size < 0 ? 0 : (size_t)size;
}

/* The number in a property's first @cells cells, or in all of them if it has fewer. */
static uint64_t number(int node, const char *name, uint64_t cells)
{
	uint8_t bytes[sizeof(uint64_t)];
	size_t size = property(node, name, bytes, cells == 1 ? CELL_BYTES : sizeof(bytes));
	uint64_t value = 0;

	if (!size)
		errx(EXIT_FAILED, "the device tree lacks the control page's %s", name);
	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static int find_node(DIR *root)
{
	for (const struct dirent *entry = readdir(root); entry; entry = readdir(root)) {
		int node = openat(dirfd(root), entry->d_name, O_RDONLY | O_DIRECTORY);
		char compatible[sizeof(COMPATIBLE)];

		if (node < 0)
			continue;
		if (property(node, "compatible", compatible, sizeof(compatible)) ==
			    sizeof(compatible) &&
		    memcmp(compatible, COMPATIBLE, sizeof(compatible)) == 0)
			return node;
		close(node);
	}
	errx(EXIT_NOT_MANAGER, "this is not a manager: the device tree has no " COMPATIBLE
			       " node; give the partition hspv,manages");
}

static volatile uint64_t *map(struct page *page, uint64_t address)
{
	void *registers;

	page->memory = open("/dev/mem", O_RDWR | O_SYNC);
	if (page->memory < 0)
		err(EXIT_FAILED, "cannot open /dev/mem");
	registers = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, page->memory,
			 (off_t)address);
	if (registers == MAP_FAILED)
		err(EXIT_FAILED, "cannot map the control page from /dev/mem");
	return registers;
}

void page_open(struct page *page)
{
	DIR *root = opendir(TREE);
	volatile uint64_t *registers;
	uint64_t self, managed;
	size_t size;
	int node;

	if (!root)
		err(EXIT_FAILED, "cannot read " TREE " (are /proc and /sys mounted?)");
	node = find_node(root);
	self = number(node, "hspv,self", 1);
	managed = number(node, "hspv,managed", 2);
	registers = map(page, number(node, "reg", number(dirfd(root), "#address-cells", 1)));
	size = property(node, "hspv,names", page->names, sizeof(page->names) - 1);
	page->names[size] = '\0';
	close(node);
	closedir(root);

	page->count = 0;
	for (size_t at = 0; at < size && page->count < MAX_PARTITIONS; page->count++) {
		page->partitions[page->count] = (struct partition){
			.name = &page->names[at],
			.self = page->count == self,
			.managed = managed >> page->count & 1,
			.registers = registers,
			.memory = page->memory,
		};
		registers += HSPV_CONTROL_STRIDE / sizeof(*registers);
		at += strlen(&page->names[at]) + 1;
	}
}

void page_lock(const struct page *page)
{
	if (flock(page->memory, LOCK_EX | LOCK_NB))
		err(EXIT_FAILED, "cannot lock /dev/mem (is another hspvctl at work?)");
}

void require_items(const struct partition *partition)
{
	if (!get(partition, HSPV_CONTROL_HARTS))
		errx(EXIT_FAILED, "this firmware keeps no record of %s; it is older than hspvctl",
		     partition->name);
}

/* A record lock is apart from that of page_lock(), so a long command holds up no reader. */
static void lock_choice(int memory, short type)
{
	if (fcntl(memory, F_SETLKW, &(struct flock){ .l_type = type, .l_len = 1 }))
		err(EXIT_FAILED, "cannot lock /dev/mem");
}

/* The lock is held for one item only, as the output may wait for a pager. */
uint64_t item(const struct partition *partition, unsigned int kind, unsigned int hart,
	      uint64_t index)
{
	uint64_t value;

	lock_choice(partition->memory, F_WRLCK);
	put(partition, HSPV_CONTROL_ITEM, HSPV_ITEM(kind, hart, index));
	value = get(partition, HSPV_CONTROL_ITEM);
	lock_choice(partition->memory, F_UNLCK);
	return value;
}
