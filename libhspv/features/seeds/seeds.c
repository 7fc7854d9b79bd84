/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/module.h"

const struct hspv_module_ops hspv_seeds_module = { 0 };
