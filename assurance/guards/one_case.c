/* SPDX-License-Identifier: BSD-2-Clause */
/* Linked into a unit test, makes it run only the case that HSPV_CASE names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

__attribute__((constructor)) static void choose_case(void)
{
	cmocka_set_test_filter(getenv("HSPV_CASE"));
}
