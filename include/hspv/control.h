/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The control page, as guests see it: a partition feeds its watchdog there, and a manager watches,
 * stops, loads and starts other partitions. It is memory-mapped rather than an SBI call so that a
 * process can use it through /dev/mem. This header needs no other.
 *
 * The guest's tree has it as a node compatible with "hspv,control", whose `hspv,names` lists all
 * partitions, `hspv,self` gives its own index, and `hspv,managed` is a bitmap of those it manages.
 * Partition i has the block of 64-bit registers at i * HSPV_CONTROL_STRIDE. A guest may read its
 * own block and write its own HSPV_CONTROL_WATCHDOG. Only a manager may touch another's, and any
 * other access is an access fault. A write that is not possible just now does nothing: read the
 * state.
 */
#ifndef HSPV_CONTROL_H
#define HSPV_CONTROL_H

#ifdef __cplusplus
extern "C" {
#endif
#define HSPV_CONTROL_STRIDE 0x80 /* Bytes from one partition's block to the next. */

/* Read. */
#define HSPV_CONTROL_STATE 0x00		/* HSPV_STATE_* */
#define HSPV_CONTROL_STARTS 0x08	/* How often the guest has been entered. */
#define HSPV_CONTROL_FAULTS 0x10	/* How many faults the partition has had. */
#define HSPV_CONTROL_LAST_FAULT 0x18	/* HSPV_FAULT_* */
#define HSPV_CONTROL_FAULT_ADDRESS 0x20 /* Of a stray DMA or bad page; a watchdog's pc. */
#define HSPV_CONTROL_DENIED 0x28	/* Accesses that faulted. */
#define HSPV_CONTROL_IGNORED 0x30	/* Writes to foreign PLIC or blank registers. */
#define HSPV_CONTROL_IMAGE_ROOM 0x38	/* Size of its hspv,image region; 0 if it has none. */
#define HSPV_CONTROL_IMAGE_SIZE 0x40	/* Bytes of it that count; 0 during a load. */
#define HSPV_CONTROL_NMIS 0x60	 /* Of its watchdog and managers, counted on each of its harts. */
#define HSPV_CONTROL_NMI_PC 0x68 /* What the last of those interrupted. */
#define HSPV_CONTROL_HARTS 0x70	 /* How many it has. 0 if the reader can choose no item here. */

/* Write. */
#define HSPV_CONTROL_COMMAND 0x48    /* HSPV_COMMAND_* */
#define HSPV_CONTROL_IMAGE_DATA 0x50 /* The next 8 bytes of the image that is being loaded. */
#define HSPV_CONTROL_WATCHDOG 0x58   /* Any value starts the period anew. */

/*
 * A manager writes the number of an item here, and then reads the item here. The manager has one
 * choice for all its harts and for all blocks. An item that does not exist reads as 0.
 */
#define HSPV_CONTROL_ITEM 0x78

#define HSPV_STATE_STARTING 0 /* The partition's image is being loaded. */
#define HSPV_STATE_RUNNING 1  /* Its guest has been entered. */
#define HSPV_STATE_STOPPING 2 /* Some hart of it has yet to stop. */
#define HSPV_STATE_HALTED 3   /* All its harts have stopped. */

#define HSPV_FAULT_NONE 0      /* The partition has had no fault. */
#define HSPV_FAULT_DMA 1       /* A DMA filter has refused one of its masters. */
#define HSPV_FAULT_WATCHDOG 2  /* Its watchdog was not fed. */
#define HSPV_FAULT_TRAP 3      /* A trap that the firmware could not handle. */
#define HSPV_FAULT_START 4     /* A bad image, or hardware that did not take the plan. */
#define HSPV_FAULT_INTEGRITY 5 /* A page of hspv,paged that fails its hash. */

#define HSPV_COMMAND_STOP 1 /* Halts the partition. */
#define HSPV_COMMAND_NMI 5  /* Sends an NMI to each started hart of the partition. */
/*
 * These three only while the partition is halted. Where the region has room for both, the image
 * that last started is kept until a new one has. It is the image again after a start that refuses
 * the new one, or that comes in the middle of a load. A refusal is a fault, HSPV_FAULT_START; a
 * partition with hspv,key goes on to start the old image, and any other halts.
 */
#define HSPV_COMMAND_START 2  /* Needs an image. Also resets the count of restarts after faults. */
#define HSPV_COMMAND_LOAD 3   /* Begins an image; HSPV_CONTROL_IMAGE_DATA follows. */
#define HSPV_COMMAND_LOADED 4 /* What was written since is the image. */

/* An item's number. @hart counts the partition's own harts from 0, in the order of their IDs. */
#define HSPV_ITEM(kind, hart, index) ((kind) + 0x100ULL * (hart) + 0x10000ULL * (index))

/*
 * Two journals: the firmware's log lines about the partition, and the partition's SBI console. Each
 * is a stream of text, of which the last HSPV_JOURNAL_SIZE bytes are kept. A line is the time in
 * microseconds, a space, the text and a newline, which a prompt still lacks. No byte of it is 0:
 * one that reads so is overwritten, or not yet written.
 */
#define HSPV_ITEM_LOG_END 1	/* Bytes that have ever been written. */
#define HSPV_ITEM_LOG 2		/* Eight bytes from position @index on, the first lowest. */
#define HSPV_ITEM_CONSOLE_END 3 /* The same two for the console. */
#define HSPV_ITEM_CONSOLE 4
#define HSPV_JOURNAL_SIZE 4096

#define HSPV_ITEM_HART_ID 5 /* The real ID of @hart. */
/* How often @hart has trapped to the firmware since boot. @index is the cause. */
#define HSPV_ITEM_EXCEPTIONS 6
#define HSPV_ITEM_INTERRUPTS 7
#define HSPV_CAUSES 32 /* Of each of the two. A higher one is counted modulo this. */

/* What @hart stopped with, while the partition is halted. @index is 1 to 31 for x1 to x31. */
#define HSPV_ITEM_REGISTER 8
#define HSPV_REGISTER_MODE 0 /* HSPV_MODE_* */
#define HSPV_REGISTER_PC 32
#define HSPV_REGISTER_SSTATUS 33
#define HSPV_REGISTER_STVEC 34
#define HSPV_REGISTER_SEPC 35
#define HSPV_REGISTER_SCAUSE 36
#define HSPV_REGISTER_STVAL 37
#define HSPV_REGISTER_SSCRATCH 38
#define HSPV_REGISTER_SIE 39
#define HSPV_REGISTER_SIP 40
#define HSPV_REGISTER_SATP 41

#define HSPV_MODE_NONE 0 /* The hart did not stop from its guest's code, and has no registers. */
#define HSPV_MODE_U 1
#define HSPV_MODE_S 2
#define HSPV_MODE_VU 3
#define HSPV_MODE_VS 4

/* Why the guest may be dead, since its last start. @index is one of HSPV_HINT_*. */
#define HSPV_ITEM_HINT 9     /* 1 if the firmware has seen that. */
#define HSPV_ITEM_HINT_PC 10 /* The pc of the instruction, or of the trap that was not handled. */
#define HSPV_HINT_MACHINE_MODE 0  /* It has run an M-mode instruction. */
#define HSPV_HINT_STVEC_UNSET 1	  /* It has trapped with stvec still at its entry. */
#define HSPV_HINT_STVEC_BAD 2	  /* The handler is not executable, or not mapped. */
#define HSPV_HINT_HANDLER_TRAPS 3 /* The handler itself traps, again and again. */

/* What it runs, or last ran. With HSPV_READER as @hart, these are about the reader's partition. */
#define HSPV_ITEM_MEASURED 11 /* HSPV_MEASURED_* */
#define HSPV_ITEM_DIGEST 12   /* Bytes 8 * @index on of its SHA-256, the first lowest. */
#define HSPV_ITEM_REFUSALS 13 /* How many new images have given way to the old one. */
#define HSPV_READER 0xff
#define HSPV_MEASURED_NOTHING 0	 /* It has no image, or the last load has failed. */
#define HSPV_MEASURED_UNSIGNED 1 /* The partition has no hspv,key. */
#define HSPV_MEASURED_SIGNED 2	 /* Its key has signed the image. */

#ifdef __cplusplus
}
#endif

#endif
