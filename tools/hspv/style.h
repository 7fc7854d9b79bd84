/* SPDX-License-Identifier: BSD-2-Clause */
/* Colour on standard error. */
#ifndef HSPV_TOOL_STYLE_H
#define HSPV_TOOL_STYLE_H

enum style {
	STYLE_PLAIN,
	STYLE_PLACE,
	STYLE_ERROR,
	STYLE_WARNING,
	STYLE_NOTE,
};

/** The escape sequence that starts @which, or "" if that is no terminal or NO_COLOR is set. */
const char *style(enum style which);

#endif
