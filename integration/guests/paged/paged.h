/* SPDX-License-Identifier: BSD-2-Clause */
/* The paged guest fills 1 MiB: a page for the handler, one of stack, the sheets, and the C code. */
#ifndef PAGED_H
#define PAGED_H

#define PAGE_SIZE 4096
#define SHEETS 253
#define SHEET_CODE_SIZE 16

#endif
