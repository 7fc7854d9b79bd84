/* SPDX-License-Identifier: BSD-2-Clause */
/* Errors and warnings, which the host tool and the firmware find with the same code. */
#ifndef HSPV_DIAGNOSTIC_H
#define HSPV_DIAGNOSTIC_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How much a diagnostic matters. */
enum hspv_severity {
	HSPV_ERROR,   /**< Nothing may start. */
	HSPV_WARNING, /**< The system runs, but something is slower or not isolated. */
	HSPV_NOTE,    /**< Detail of the error before it, or a fact that needs no action. */
};

/** No pointer is NULL; a part that does not apply is "". All are valid during the callback only. */
struct hspv_diagnostic {
	enum hspv_severity severity;
	const char *code; /**< Stable across releases; see docs/diagnostics.md. */
	const char *node; /**< Path in the device tree. */
	const char *property;
	const char *message; /**< The rule, and what breaks it. */
	const char *remedy;  /**< The way out. */
	bool acknowledged;   /**< A warning that `hspv,acknowledged` names. */
};

/** A buffer of this size holds any diagnostic but for absurdly long node names. */
#define HSPV_DIAGNOSTIC_SIZE 768

/** Writes "error: NODE: PROPERTY: MESSAGE; REMEDY [CODE]", cut to @size and terminated. */
void hspv_diagnostic_format(const struct hspv_diagnostic *diagnostic, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
