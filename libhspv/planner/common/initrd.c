/* SPDX-License-Identifier: BSD-2-Clause */
#include "planner/common/initrd.h"

struct hspv_range hspv_stated_initrd(const struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_prop *prop = hspv_prop(p->instances[owner].node, "hspv,initrd");
	struct hspv_range range = { 0 };

	if (hspv_prop_cells(prop) == 4)
		(void)hspv_range_make(&range, hspv_prop_number(prop, 0, 2),
				      hspv_prop_number(prop, 2, 2));
	return range;
}
