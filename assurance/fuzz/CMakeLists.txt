# SPDX-License-Identifier: BSD-2-Clause
# libFuzzer targets, fuzz_NAME.c. Clang builds them, whichever compiler builds the rest.

find_program(CLANG clang REQUIRED)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(out ${CMAKE_CURRENT_BINARY_DIR})
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

# Sets RESULT to the objects of the sources after FLAGS.
function(fuzz_compile result flags)
	foreach(source IN LISTS ARGN)
		file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
		string(REPLACE / - object ${name}.o)
		add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
			COMMAND ${CLANG} -std=gnu11 -O1 -gline-tables-only ${HSPV_WARNINGS}
				${HSPV_BEARSSL_FLAGS}
				${sanitizers} ${flags} -D_GNU_SOURCE "-DHSPV_DTC=\"${DTC}\""
				"-DHSPV_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
				-I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/libhspv
				-I${PROJECT_SOURCE_DIR}/unit-tests -idirafter ${Libfdt_INCLUDE_DIR}
				-MD -MF ${object}.d -c ${source} -o ${out}/${object}
			COMMENT "Building ${name} for fuzzing")
		list(APPEND objects ${out}/${object})
	endforeach()
	set(${result} ${objects} PARENT_SCOPE)
endfunction()

# Coverage steers only where it can help: not in the hash, RSA, the fakes or the mutator.
set(steered -fsanitize=fuzzer-no-link)
set(library ${HSPV_SOURCES})
hspv_find_source(hash libhspv sha256.c)
hspv_find_source(rsa libhspv rsa.c)
list(REMOVE_ITEM library ${hash} ${rsa})
foreach(name image board form host style)
	hspv_find_source(source tools/hspv ${name}.c)
	list(APPEND elf_sources ${source})
endforeach()

fuzz_compile(library_objects ${steered} ${library})
fuzz_compile(support_objects "" ${hash} ${HSPV_SUPPORT_SOURCES} ${here}/driver.c ${here}/snapshot.c)
fuzz_compile(rsa_object "" ${rsa})
list(APPEND support_objects ${rsa_object})
fuzz_compile(mutator "" ${here}/mutate_tree.c)
fuzz_compile(sealed_objects "" ${here}/any_machine.c)
fuzz_compile(elf_objects ${steered} ${elf_sources})
add_custom_command(OUTPUT libfuzzed.a DEPENDS ${library_objects} ${support_objects}
	COMMAND ${CMAKE_COMMAND} -E rm -f libfuzzed.a
	COMMAND ${CMAKE_AR} rcs libfuzzed.a ${library_objects} ${support_objects})

set(config_objects ${mutator})
set(fit_objects ${mutator})
set(signature_objects ${mutator})
set(config_options -Wl,--wrap=hspv_arena_alloc,--wrap=fdt_create_with_flags)
set(sealed_options -Wl,--wrap=hspv_arena_alloc)
set(elf_options -Wl,--wrap=refuse,--wrap=die_at)

# CPU seconds in CTest. The planner is the largest parser by far.
set(names config fit elf decode walk gate link network ring csr sealed signature)
set(seconds 25 5 3 3 3 10 5 8 3 4 15 8)
foreach(name time IN ZIP_LISTS names seconds)
	fuzz_compile(object ${steered} ${here}/fuzz_${name}.c)
	add_custom_command(OUTPUT fuzz-${name} DEPENDS ${object} ${${name}_objects} libfuzzed.a
		COMMAND ${CLANG} -fsanitize=fuzzer ${sanitizers} ${${name}_options} ${object}
			${${name}_objects} libfuzzed.a ${Libfdt_LIBRARY} ${CMOCKA_LIBRARY}
			-o fuzz-${name})
	list(APPEND programs fuzz-${name})
	add_test(NAME assurance/fuzz-${name} COMMAND ${here}/run.sh ${out} ${time} ${name} -seed=1)
	set_tests_properties(assurance/fuzz-${name} PROPERTIES LABELS assurance TIMEOUT 600)
endforeach()

add_test(NAME assurance/fuzz-large-trees
	COMMAND ${HSPV_PYTHON} ${here}/large_trees.py $<TARGET_FILE:hspv-tool>)
set_tests_properties(assurance/fuzz-large-trees PROPERTIES LABELS assurance TIMEOUT 600)

# The unit tests whose trees are seeds, by their files' names.
get_directory_property(unit_tests DIRECTORY ${PROJECT_SOURCE_DIR}/unit-tests BUILDSYSTEM_TARGETS)
foreach(name plan rules aliases trees ways mpu iommu restart nmi fields view places renumbering
		diagnostics guest_trees windows sealed-forged)
	set(found ${unit_tests})
	list(FILTER found INCLUDE REGEX "-${name}$")
	if(NOT found)
		message(FATAL_ERROR "There is no test_${name}.c to make the fuzzers' seeds.")
	endif()
	list(APPEND sowers ${found})
endforeach()
list(TRANSFORM sowers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE sower_files)
add_custom_command(OUTPUT seeds/fit/fit DEPENDS seeds.sh fit.dts signed.its hspv-tool ${sowers}
	VERBATIM
	COMMAND ${here}/seeds.sh ${out}/seeds ${CROSS_COMPILE} $<TARGET_FILE:hspv-tool>
		"${HSPV_DEBIAN_DIR}" ${sower_files})
add_custom_target(fuzz-programs DEPENDS ${programs})
add_custom_target(fuzzers ALL DEPENDS seeds/fit/fit)
add_dependencies(fuzzers fuzz-programs)
