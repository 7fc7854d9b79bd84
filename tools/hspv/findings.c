/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints the findings for people. */
#include "tool.h"

int system_report(const struct system *system)
{
	size_t warnings = 0;

	for (size_t i = 0; i < system->finding_count; i++) {
		const struct finding *finding = &system->findings[i];
		char text[4 * HSPV_DIAGNOSTIC_SIZE];

		hspv_diagnostic_format(&finding->diagnostic, text, sizeof(text));
		if (finding->line)
			fprintf(stderr, "%s:%u: %s\n", finding->file, finding->line, text);
		else
			fprintf(stderr, "%s: %s\n", finding->file, text);
		warnings += finding->diagnostic.severity == HSPV_WARNING;
	}
	if (system->outcome == HSPV_REFUSED)
		return EXIT_REFUSED;
	if (!warnings || !system->options->strict)
		return EXIT_SUCCESS;
	fprintf(stderr, "hspv: error: --strict refuses %zu warning%s\n", warnings,
		warnings == 1 ? "" : "s");
	return EXIT_REFUSED;
}
