# SPDX-License-Identifier: BSD-2-Clause

add_library(saboteur MODULE saboteur.c)
target_compile_definitions(saboteur PRIVATE _GNU_SOURCE)
target_link_libraries(saboteur PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(saboteur PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
