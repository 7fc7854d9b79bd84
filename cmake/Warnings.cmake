# SPDX-License-Identifier: BSD-2-Clause
# HSPV_WARNINGS applies to all host code; cross-compiled test programs name it.

set(HSPV_WARNINGS
	-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
	-Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith -Wwrite-strings)
if(HSPV_WERROR)
	list(APPEND HSPV_WARNINGS -Werror)
endif()
add_compile_options(${HSPV_WARNINGS})
