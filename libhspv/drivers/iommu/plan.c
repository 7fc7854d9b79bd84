/* SPDX-License-Identifier: BSD-2-Clause */
/* The tree describes an IOMMU and its masters, so the DMA planner needs only the driver. */
#include "planner/common/module.h"

const struct hspv_plan_ops hspv_iommu_plan = { .dma_driver = &hspv_riscv_iommu };
