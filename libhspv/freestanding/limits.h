/* SPDX-License-Identifier: BSD-2-Clause */
/* What BearSSL needs of this header on the target. GCC's own would include the C library's. */
#ifndef HSPV_FREESTANDING_LIMITS_H
#define HSPV_FREESTANDING_LIMITS_H

#define ULONG_MAX (__LONG_MAX__ * 2UL + 1)

#endif
