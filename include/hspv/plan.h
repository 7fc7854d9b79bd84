/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * From a device tree to a plan: plain data that says who owns what, complete and valid before any
 * register is written. The host tool and the firmware make it with the same code.
 */
#ifndef HSPV_PLAN_H
#define HSPV_PLAN_H

#include <hspv/arena.h>
#include <hspv/diagnostic.h>
#include <hspv/pmp.h>
#include <hspv/soc.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Bytes of a flattened tree. Input past this limit, or any of the next, is refused. */
#define HSPV_MAX_TREE_SIZE (4U << 20)
#define HSPV_MAX_TREE_DEPTH 32	     /**< Levels of nodes. */
#define HSPV_MAX_NODES 16384	     /**< In a tree. */
#define HSPV_MAX_PROPERTIES 65536    /**< Neither this nor the next counts dtc's symbols. */
#define HSPV_MAX_NODE_PROPERTIES 256 /**< In one node. */
#define HSPV_MAX_PROPERTY_NAME 127   /**< Characters. */
#define HSPV_MAX_PATH 511	     /**< Characters of a node's path. */
#define HSPV_MAX_SEARCHED_SIZE 4096  /**< Of a `compatible` or a `ranges`. */
#define HSPV_MAX_LISTS_SIZE                                                                        \
	(256U << 10)	       /**< Of all lists of interrupts or phandles over 16 bytes. */
#define HSPV_MAX_HARTS 128     /**< In a system. */
#define HSPV_MAX_PARTITIONS 32 /**< In a system. */
#define HSPV_MAX_REGIONS 256   /**< In a configuration. */
#define HSPV_MAX_BANKS 64      /**< Of RAM. */
#define HSPV_MAX_WINDOWS 8192  /**< Of all devices together. */
#define HSPV_MAX_LINKS 16      /**< In a system. */
#define HSPV_MAX_NETWORKS 8    /**< In a system. */
#define HSPV_MAX_DOORBELLS 16  /**< In a system. */
#define HSPV_MAX_BUDGET 16     /**< Frames that a network's end may copy in one trap. */
#define HSPV_MAX_NMIS 16       /**< Sources, in one partition. */
#define HSPV_MAX_PAGED_SIZE (256U << 20) /**< Bytes, in one partition. */
#define HSPV_MAX_NAME 31		 /**< Characters of a partition's name. */
#define HSPV_MAX_SOURCES 1024		 /**< Of a PLIC or an APLIC, with source 0. */
#define HSPV_MAX_MACHINE_SOURCES 62	 /**< NMIs and DMA filters, in a system with the AIA. */
#define HSPV_MAX_ACKNOWLEDGED_SIZE 16384 /**< Of `hspv,acknowledged`. */

/** Further errors are not reported. */
#define HSPV_MAX_ERRORS 1000

/** Page tables of an M-mode guest, and ranges of addresses that they map. */
#define HSPV_MAX_MAPPINGS 256

/** Bytes that the firmware keeps if there is no `hspv,firmware-size`. */
#define HSPV_DEFAULT_FIRMWARE_SIZE (1U << 20)
/** In place of a PLIC context that a hart lacks. */
#define HSPV_NO_CONTEXT 0xffffU

/** The SBI software event of a partition's first NMI source. The others follow it. */
#define HSPV_EVENT_FIRST_DEVICE 0x4000U
/** The SBI software event of the watchdog and of managers. */
#define HSPV_EVENT_SOFTWARE 0xffff0000U

/** An owner is the index of a partition, or one of these. */
enum {
	HSPV_FIRMWARE = 0xfe,
	HSPV_NOBODY = 0xff,
};

/** What an area holds. */
enum hspv_area_kind {
	HSPV_AREA_RAM,
	HSPV_AREA_MMIO,	  /**< A region marked `mmio`, or a block of the firmware. */
	HSPV_AREA_DEVICE, /**< A window of a device node. */
};

/** Whether an area is another address of one that is claimed elsewhere. */
enum hspv_alias {
	HSPV_ALIAS_NONE,
	HSPV_ALIAS_BELOW, /**< It lies below the original. */
	HSPV_ALIAS_ABOVE,
};

/** A piece of the address space and its owner. */
struct hspv_area {
	struct hspv_range range;
	const char *name;		  /**< Path of the region or device, or a description. */
	const struct hspv_device *device; /**< Of an HSPV_AREA_DEVICE. */
	uint8_t owner;
	uint8_t kind; /**< enum hspv_area_kind */
	uint8_t rights;
	uint8_t alias; /**< enum hspv_alias. Only hspv_plan.map has aliases. */
	bool shared;   /**< Other partitions may have it too. */
	bool mediated; /**< Not in the PMP: each access traps and is passed through. */
	bool cached;   /**< In one of hspv_partition.blocks: an access may trap, and be retried. */
};

/** How badly a device needs a PMP entry, most first. */
enum hspv_need {
	HSPV_NEED_DIRECT, /**< The configuration forbids mediating it. */
	HSPV_NEED_LISTED,
	HSPV_NEED_DMA,
	HSPV_NEED_INTERRUPTS,
	HSPV_NEED_LEAST,
};

/** A node with registers or PLIC sources. */
struct hspv_device {
	const char *path;
	const struct hspv_range *windows;
	const uint16_t *sources;
	uint32_t window_count, source_count;
	uint8_t owner;
	uint8_t need;  /**< enum hspv_need */
	bool mediated; /**< At least one window is. */
	bool filtered; /**< A DMA filter confines it. */
	bool dma;      /**< It is taken for a DMA master. */
	bool cached;   /**< At least one window is. */
};

/** A hart: its owner, its PLIC contexts and its PMP entries. */
struct hspv_hart {
	uint64_t id;
	uint8_t owner; /**< HSPV_NOBODY: it never leaves M-mode. */
	bool enabled, supervisor;
	bool context_mapped; /**< Its first PMP entry is its context's page. */
	bool monitor;	     /**< DMA violations interrupt it. */
	bool broadcasts;     /**< A C910, which sends its fences to all harts unless told not to. */
	uint8_t data_mask;   /**< The index of its data cache's way mask. */
	/** In the PLIC, or its hart indexes in the APLIC's two domains; or HSPV_NO_CONTEXT. */
	uint16_t context, machine_context;
	/** @pmp_count entries are used of @pmp_available, from register @pmp_first. */
	uint8_t pmp_first, pmp_count, pmp_available;
	struct hspv_pmp_entry *pmp;
	uint8_t first_slot; /**< The index in @pmp of its partition's slots, if that has any. */
	/** The ID and the PLIC context that its guest takes it to have, if that is renumbered. */
	uint32_t guest_id;
	uint16_t guest_context;
};

/** A region whose pages run from a small memory, and are checked whenever they come into it. */
struct hspv_paging {
	struct hspv_range region;
	/** The firmware's. It holds the page tables, then from @hashes those, then the @frames. */
	struct hspv_range trusted;
	uint64_t hashes, frames;
	/** What each page table maps: by level from the last to the root, then by address. */
	const struct hspv_range *tables;
	const struct hspv_range *pinned; /**< All of the region, if that fits. */
	uint32_t table_count, pinned_count, frame_count;
	uint8_t rights;
};

/** Pages in an M-mode guest's view of the machine. */
struct hspv_mapping {
	struct hspv_range range; /**< As the guest sees them. */
	uint64_t target;	 /**< The physical address of the first. */
	uint8_t rights;		 /**< In the page tables. The PMP may allow less. */
};

/** How an M-mode program is run in S-mode. */
struct hspv_machine_mode {
	/** Its first executable region. Without `hspv,guest-base`, both addresses are the same. */
	struct hspv_mapping code;
	bool patches; /**< The firmware rewrites instructions there when they first trap. */
	/** The firmware's, which the PMP lets the guest read: the page tables, then the stubs. */
	struct hspv_range memory;
	struct hspv_range stubs; /**< Where the guest runs those, on the way to its trap vector. */
	/** All that the guest reaches with no trap. The first that has an address applies. */
	const struct hspv_mapping *mappings;
	const struct hspv_range *tables; /**< What each page table maps, from the root down. */
	uint32_t mapping_count, table_count;
	/** The board's software interrupts and timers, which the firmware emulates. */
	struct hspv_range msip, mtimecmp;
	uint64_t mtime;	   /**< 0 if the board has no such register. */
	uint32_t first_id; /**< Of the hart whose registers come first in both. */
};

/** Bytes of the modulus of an RSA-4096 key. The only other size is half of this. */
#define HSPV_MAX_KEY_SIZE 512

/** A public RSA key, whose exponent is 65537. */
struct hspv_key {
	char name[HSPV_MAX_NAME + 1];	    /**< Cut to fit. The last byte is always 0. */
	uint32_t size;			    /**< Bytes of @modulus. */
	uint8_t modulus[HSPV_MAX_KEY_SIZE]; /**< Big-endian. */
};

/** What one partition owns, and how it starts. */
struct hspv_partition {
	const char *name;
	/** All that it may reach but the PLIC: sorted, and disjoint. */
	struct hspv_area *areas;
	uint32_t area_count;
	uint32_t sources[HSPV_MAX_SOURCES / 32]; /**< Bitmap of PLIC sources, less the NMIs. */
	uint16_t nmi_sources[HSPV_MAX_NMIS];	 /**< In the order of their events. */
	uint32_t nmi_count;
	uint32_t ways;		  /**< Of the last-level cache; 0 if that is not partitioned. */
	uint32_t boot_hart;	  /**< Index in hspv_plan.harts. */
	uint64_t entry, argument; /**< pc and a1 of the boot hart. */
	uint8_t mode;		  /**< 1: S-mode. 0: U-mode. */
	bool owns_remainder, system_reset_allowed;
	/** Memory of the firmware that holds what each start loads. Empty for none. */
	struct hspv_range image;
	uint64_t watchdog;	/**< Its period in ticks; 0 for none. */
	uint64_t warning;	/**< Ticks from its NMI to the end of that period; 0 for no NMI. */
	uint32_t restart_limit; /**< Restarts after faults; 0 halts at the first. */
	uint32_t managed;	/**< Bitmap of the partitions that it manages. */
	/** Its own device tree, and where each start copies it. @tree_slot is empty for nowhere. */
	const void *tree;
	uint32_t tree_size;
	struct hspv_range tree_slot;
	/** NULL if it is not paged. Its PMP has the trusted memory in place of the paged area. */
	struct hspv_paging *paging;
	bool blanks_foreign_devices; /**< Their registers read as zero and ignore writes. */
	uint32_t seed_offset; /**< Of the value of `rng-seed` in @tree; 0 if that has none. */
	/**
	 * The cache of devices. A slot is a PMP entry that holds one of the @blocks at a time, for
	 * reading and writing. Those are sorted and disjoint, and each is an aligned power of two.
	 */
	const struct hspv_range *blocks;
	uint32_t block_count, slot_count;
	bool renumbered; /**< Its harts' guest_id and guest_context apply. */
	const struct hspv_machine_mode *machine; /**< NULL unless its guest is an M-mode program. */
	const struct hspv_key *key; /**< It starts only what this has signed. NULL for none. */
	/** In a sealed plan, in place of @tree. hspv_partition_copy_tree() reads either. */
	const uint8_t *packed_tree;
	/** Of the value of `linux,initrd-start` in its tree, if each load fills that in. Or 0. */
	uint32_t initrd_offset;
};

/**
 * The interrupt controller, and the owner of each of its contexts. With the AIA this is the APLIC's
 * supervisor domain, which has no contexts.
 */
struct hspv_plic {
	struct hspv_range range;
	uint32_t source_count; /**< The highest source number. */
	uint32_t context_count;
	const uint8_t *context_owners;
};

/** What else is planned of the AIA. */
struct hspv_aia {
	uint64_t machine_domain;		   /**< The address of the APLIC's root domain. */
	uint32_t child_index;			   /**< Of the supervisor domain there. */
	uint32_t delegated[HSPV_MAX_SOURCES / 32]; /**< Bitmap of the sources that it gets. */
	/** By source: the `sourcecfg` for the trigger that the tree gives it, or 0 for none. */
	const uint8_t *modes;
	/** The sources that the firmware takes: the DMA filters', and NMIs. */
	const uint16_t *machine_sources;
	uint32_t machine_source_count;
	/** By index in hspv_plan.ends: the detached source behind its interrupt. 0 in MSI mode. */
	const uint16_t *carriers;
	/**
	 * NULL in direct mode. By index in hspv_plan.harts: the address of its supervisor-level
	 * interrupt file, or 0. With the guest files that follow, that has @file_size bytes.
	 */
	const uint64_t *files;
	uint32_t file_size;
	uint32_t msi_config[4]; /**< The APLIC's registers from `mmsiaddrcfg` on. */
	/** Bitmaps of the partitions whose PMP has their files, and the APLIC's `setipnum` page. */
	uint32_t file_owners, setipnum_owners;
};

/** How the firmware drives its UART. */
enum hspv_uart_kind {
	HSPV_UART_NONE,
	HSPV_UART_8250,
	HSPV_UART_SIFIVE,
	HSPV_UART_OTHER, /**< Driven by the port, which may block: only if no partition owns it. */
};

/** The firmware's UART. */
struct hspv_uart {
	uint64_t base;
	uint32_t baud;
	uint8_t kind; /**< enum hspv_uart_kind */
	uint8_t shift, width;
	uint8_t reader; /**< The owner that may read input through SBI. */
};

/** Bytes of address space that a link takes, and so does a doorbell. */
#define HSPV_LINK_SIZE UINT64_C(0x100)
/** The same for a network. */
#define HSPV_NETWORK_SIZE UINT64_C(0x200)

/** A channel is a pair of emulated devices, one in each of two partitions. */
enum hspv_channel_kind {
	HSPV_CHANNEL_LINK,     /**< 16550 UARTs. */
	HSPV_CHANNEL_NETWORK,  /**< virtio-net devices. */
	HSPV_CHANNEL_DOORBELL, /**< Registers that interrupt each other's owner. */
};

/** One device of a channel. Ends 2n and 2n + 1 are channel n. */
struct hspv_link_end {
	uint64_t base;
	const char *name; /**< Of the channel. */
	uint32_t source;
	uint8_t owner;
	bool console; /**< Its owner's stdout-path names it. */
	/** The PLIC's source of that number is not its owner's, which only sees the number. */
	bool borrowed;
	uint8_t kind;	/**< enum hspv_channel_kind */
	uint8_t budget; /**< Of a network's end: frames that one trap may copy. */
	uint8_t mac[6]; /**< Of a network's end. */
};

/** The ways that the cache masters behind mask @index may fill. */
struct hspv_way_mask {
	uint32_t index, ways;
	uint32_t owners; /**< Bitmap of the partitions whose masters use it. */
};

/** Cache ways pinned as memory, the lowest way first. */
struct hspv_scratchpad {
	struct hspv_range range;
	uint32_t ways;
};

/** How the last-level cache is shared out. */
struct hspv_cache {
	struct hspv_range range; /**< The controller's registers; empty if there is none. */
	uint32_t usable;	 /**< The ways that are shared out; 0 leaves the masks alone. */
	uint32_t unnamed;	 /**< Those of them that no `cache-partitions` names. */
	uint32_t way_size;
	uint32_t mask_count, scratchpad_count;
	const struct hspv_way_mask *masks;
	const struct hspv_scratchpad *scratchpads;
};

/** A hspv_soc_field with its owner. */
struct hspv_field {
	uint32_t mask, running;
	uint16_t offset;
	uint8_t owner;
	bool preset; /**< Its owner does not have the page, so the firmware sets it running. */
};

/** A shared controller's page, in which the firmware filters each store. */
struct hspv_guard {
	struct hspv_range page;
	const struct hspv_field *fields;
	uint32_t field_count;
};

/** Bits of a 32-bit register that serves several partitions, as a hspv_soc_driver plans them. */
struct hspv_setting {
	uint32_t address;
	uint32_t kept;	      /**< No mediated store changes these. */
	uint32_t mask, value; /**< The firmware gives these bits that value at boot. */
	bool awaited;	      /**< It waits until they have it, and writes nothing. */
};

/** Who owns what. It never changes once hspv_plan_make() has returned. */
struct hspv_plan {
	const struct hspv_soc *soc; /**< NULL if no table matches. */
	struct hspv_range firmware;
	uint64_t granule;
	uint32_t timebase; /**< Ticks a second. */
	struct hspv_plic plic;
	struct hspv_uart console;
	struct hspv_cache cache;
	struct hspv_guard guard;
	struct hspv_dma_filter *filters;
	const struct hspv_link_end *link_ends;
	uint32_t filter_count, link_end_count;
	struct hspv_range control; /**< See hspv/control.h. Empty if no partition has it. */
	bool emulated;		   /**< Cache and MPU registers may read as zero. */
	struct hspv_hart *harts;
	struct hspv_partition *partitions;
	struct hspv_device *devices;
	/** All areas, the firmware's and nobody's too, sorted by base. They may overlap. */
	struct hspv_area *map;
	uint32_t hart_count, device_count, map_count;
	uint8_t partition_count;
	const struct hspv_setting *settings; /**< In the order in which they are made. */
	uint32_t setting_count;
	uint32_t enabled_ways; /**< How many of the L2's are cache after boot. The rest are LIM. */
	/** The driver's code for @guard and @settings. NULL: the fields of @guard say it all. */
	const struct hspv_shared_ops *shared;
	/** A secret of 32 bytes, from which each `rng-seed` is derived. NULL if there is none. */
	const uint8_t *seed_key;
	/** Of all channels, sorted by kind. @link_ends is the start of this list. */
	const struct hspv_link_end *ends;
	uint32_t end_count;
	const struct hspv_aia *aia; /**< NULL if the interrupt controller is a PLIC. */
	uint32_t way_count;	    /**< Of the L2. */
	/** A previous stage that enables more ways than one must enable this many, to run from. */
	uint32_t earlier_ways;
	const struct hspv_seal *seal; /**< NULL unless the tree carried it: see hspv/sealed.h. */
};

/** The tree, and what is known of the machine. Zero means "not known" for all but the tree. */
struct hspv_input {
	/** A flattened device tree, 8-byte aligned. The plan does not refer to it. */
	const void *tree;
	size_t tree_size;	/**< Readable bytes. */
	uint64_t tree_address;	/**< Where the previous stage put it. */
	uint64_t firmware_base; /**< Default: the start of the first RAM bank. */
	uint64_t firmware_used; /**< Image, stacks and heap. Default: an upper bound. */
	bool next_address_known;
	uint64_t next_address; /**< From the previous stage. Default: firmware_base + 2 MiB. */
	uint32_t pmp_entries;  /**< In place of the SoC table's. */
	uint32_t pmp_granule;
	bool no_events; /**< The SBI implementation cannot add software events. */
	/** Probed harts. A hart that is missing is taken to be like the first one with S-mode. */
	const struct hspv_hart_facts *harts;
	uint32_t hart_count;
	/** Further ranges that the firmware keeps for itself. */
	const struct hspv_range *reserved;
	uint32_t reserved_count;
	/** The BSP's own tables, ending with NULL. They are tried before hspv_socs. */
	const struct hspv_soc *const *socs;
	/** Called for each error, warning and note, in a fixed order. May be NULL. */
	void (*diagnose)(void *context, const struct hspv_diagnostic *diagnostic);
	/** Reads a register of @width bytes; false on a bus error. NULL in a tool. */
	bool (*read)(void *context, uint64_t address, unsigned int width, uint64_t *value);
	void *context;
	uint32_t opensbi_release; /**< For hspv_plan_review(): 108 is 1.8. Default: 1.8. */
	/** For hspv_runtime_check(): what the glue has found of the SBI implementation. */
	bool pmp_locked_down; /**< Smepmp's mseccfg.MML or MMWP is set on the calling hart. */
	bool pmp_contested;   /**< Code for this SoC programs the PMP, and cannot be displaced. */
	bool harts_power_off; /**< A power controller turns stopped harts off. */
	bool scratch_full;    /**< A hart's scratch space has no room for struct hspv_shortcut. */
	/** Where the tree was, if the SBI implementation has copied it to @tree_address. */
	uint64_t tree_origin;
	/** For a plan that is to be sealed, its bytes in the firmware's arena. Otherwise 0. */
	size_t sealed_size;
	bool firmware_base_known; /**< @firmware_base holds even if it is 0. */
};

/** How planning has ended. */
enum hspv_outcome {
	HSPV_ACCEPTED,
	HSPV_UNCONFIGURED, /**< No configuration node: the firmware behaves as stock OpenSBI. */
	HSPV_REFUSED,
	HSPV_UNREADABLE, /**< The tree is damaged, or past one of its limits. */
};

/**
 * Makes the plan in @arena. It may be applied only if the outcome is HSPV_ACCEPTED. Otherwise it
 * holds as much of the machine's description as could be read, for tools to show. If the tree
 * carries a sealed plan, that is decoded and compared with what @input knows of the machine.
 */
enum hspv_outcome hspv_plan_make(struct hspv_plan *plan, const struct hspv_input *input,
				 struct hspv_arena *arena);

/**
 * The same for a tool, which also says what needs no code in the firmware: what it has assumed of
 * the machine, what OpenSBI would refuse, where stock OpenSBI would differ, and which nodes the
 * partitions' trees lack. The plan is the same.
 */
enum hspv_outcome hspv_plan_review(struct hspv_plan *plan, const struct hspv_input *input,
				   struct hspv_arena *arena);

/**
 * Looks for a configuration node, or a near miss of one, without an arena. Returns 0 if there is
 * none, else the RAM that the firmware keeps, from which the caller makes the arena.
 */
uint64_t hspv_plan_peek(const void *tree);

/** Calls @line for each line of the boot report. */
void hspv_plan_report(const struct hspv_plan *plan, void (*line)(void *context, const char *text),
		      void *context);

/** Writes what entry @index of a partition's PMP @entries matches and is for, cut to @size. */
void hspv_pmp_describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
		       const struct hspv_pmp_entry *entries, unsigned int index, char *buffer,
		       size_t size);

/** The area of @partition that holds @address, or NULL. */
const struct hspv_area *hspv_partition_area(const struct hspv_partition *partition,
					    uint64_t address);

/** Whether all @size bytes at @address are RAM of @partition with @rights. Safe for any input. */
bool hspv_partition_has_ram(const struct hspv_partition *partition, uint64_t address, uint64_t size,
			    unsigned int rights);

/** A partition's name, "firmware" or "nobody". */
const char *hspv_owner_name(const struct hspv_plan *plan, unsigned int owner);

/** The owner of @address; of a shared region, the first. */
unsigned int hspv_owner_of(const struct hspv_plan *plan, uint64_t address);

/** What the interrupt controller is: "APLIC" or "PLIC". */
static inline const char *hspv_irqchip_name(const struct hspv_plan *plan)
{
	return plan->aia ? "APLIC" : "PLIC";
}

/** How its owner reaches @device, by its slowest window: "mediated", "cached" or "direct". */
static inline const char *hspv_device_access(const struct hspv_device *device)
{
	return device->mediated ? "mediated" : device->cached ? "cached" : "direct";
}

/** What kind of channel has @end: "link", "network" or "doorbell". */
static inline const char *hspv_end_kind(const struct hspv_link_end *end)
{
	return end->kind == HSPV_CHANNEL_LINK	   ? "link"
	       : end->kind == HSPV_CHANNEL_NETWORK ? "network"
						   : "doorbell";
}

/** The addresses at which its owner finds @end. */
static inline struct hspv_range hspv_end_range(const struct hspv_link_end *end)
{
	struct hspv_range range = { end->base, end->base };

	range.end += end->kind == HSPV_CHANNEL_NETWORK ? HSPV_NETWORK_SIZE : HSPV_LINK_SIZE;
	return range;
}

/** The ID by which its guest knows @hart, which is one of @partition. */
static inline uint64_t hspv_guest_id(const struct hspv_partition *partition,
				     const struct hspv_hart *hart)
{
	return partition->renumbered ? hart->guest_id : hart->id;
}

/** The number by which its guest knows the PLIC context of @hart, which is one of @partition. */
static inline uint16_t hspv_guest_context(const struct hspv_partition *partition,
					  const struct hspv_hart *hart)
{
	return partition->renumbered ? hart->guest_context : hart->context;
}

/** The physical address behind an @address of the guest. Only `hspv,guest-base` parts the two. */
static inline uint64_t hspv_physical_address(const struct hspv_partition *partition,
					     uint64_t address)
{
	const struct hspv_machine_mode *machine = partition->machine;

	return machine && hspv_range_has(machine->code.range, address)
		       ? address - machine->code.range.base + machine->code.target
		       : address;
}

/** The reverse: where the guest sees the physical @address. */
static inline uint64_t hspv_guest_address(const struct hspv_partition *partition, uint64_t address)
{
	const struct hspv_machine_mode *machine = partition->machine;

	return machine && address - machine->code.target < hspv_range_size(machine->code.range)
		       ? address - machine->code.target + machine->code.range.base
		       : address;
}

/** Whether @partition sees the page of hspv/control.h. */
static inline bool hspv_has_control_page(const struct hspv_partition *partition)
{
	return partition->watchdog || partition->managed;
}

/** Whether @source interrupts @partition in S-mode, as its NMIs do not. Safe for any number. */
static inline bool hspv_partition_has_source(const struct hspv_partition *partition,
					     uint64_t source)
{
	return source < HSPV_MAX_SOURCES && (partition->sources[source / 32] >> (source % 32) & 1);
}

#ifdef __cplusplus
}
#endif

#endif
