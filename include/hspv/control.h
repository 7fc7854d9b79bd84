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

/* Write. */
#define HSPV_CONTROL_COMMAND 0x48    /* HSPV_COMMAND_* */
#define HSPV_CONTROL_IMAGE_DATA 0x50 /* The next 8 bytes of the image that is being loaded. */
#define HSPV_CONTROL_WATCHDOG 0x58   /* Any value starts the period anew. */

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
/* These three only while the partition is halted. */
#define HSPV_COMMAND_START 2  /* Needs an image. Also resets the count of restarts after faults. */
#define HSPV_COMMAND_LOAD 3   /* Drops the image; HSPV_CONTROL_IMAGE_DATA follows. */
#define HSPV_COMMAND_LOADED 4 /* What was written since is the image. */

#ifdef __cplusplus
}
#endif

#endif
