/* SPDX-License-Identifier: BSD-2-Clause */
#include "model/input.h"

#include "base/set.h"

bool hspv_refuse(const struct hspv_input *input, enum hspv_code code, const char *format, ...)
{
	HSPV_TEXT(text, HSPV_DIAGNOSTIC_SIZE / 2);
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(code, "", "", text.at);
	size_t length;
	va_list args;

	va_start(args, format);
	hspv_text_vadd(&text, format, args);
	va_end(args);
	length = hspv_length(text.at);
	if (length + 1 < text.length)
		diagnostic.remedy = text.at + length + 1;
	if (input->diagnose)
		input->diagnose(input->context, &diagnostic);
	return false;
}

uint64_t hspv_read_register(const struct hspv_input *input, uint64_t address, unsigned int width)
{
	uint64_t value;

	return input->read && input->read(input->context, address, width, &value) ? value : 0;
}

void hspv_replace_boot_tree(struct hspv_partition *partition, const struct hspv_input *input)
{
	uint64_t size = hspv_align_up(partition->tree_size, HSPV_PAGE_SIZE);

	if (partition->argument && partition->argument == input->tree_address &&
	    hspv_partition_has_ram(partition, partition->argument, size, HSPV_W))
		partition->tree_slot =
			(struct hspv_range){ partition->argument, partition->argument + size };
}
