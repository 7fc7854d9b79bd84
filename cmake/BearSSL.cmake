# SPDX-License-Identifier: BSD-2-Clause
# libhspv/features/signatures/rsa.c compiles what it needs of BearSSL. HSPV_BEARSSL_FLAGS lets it,
# and applies to all host code; a command that runs a compiler itself names it.

if(BEARSSL_SOURCE_DIR)
	if(NOT EXISTS ${BEARSSL_SOURCE_DIR}/inc/bearssl_rsa.h)
		message(FATAL_ERROR "${BEARSSL_SOURCE_DIR} is not a BearSSL source tree.")
	endif()
	set(HSPV_BEARSSL_FLAGS -DHSPV_HAS_BEARSSL=1
		-isystem${BEARSSL_SOURCE_DIR}/inc -isystem${BEARSSL_SOURCE_DIR}/src)
	add_compile_options(${HSPV_BEARSSL_FLAGS})
else()
	message(STATUS "No signed images: they need BEARSSL_SOURCE_DIR")
endif()
