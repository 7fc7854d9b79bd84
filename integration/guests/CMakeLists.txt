# SPDX-License-Identifier: BSD-2-Clause
# Bare-metal guests. Each gives NAME.elf, NAME.bin and NAME.sym in BUILD/guests.

set(guest_dir ${CMAKE_BINARY_DIR}/guests)
set(guest_flags
	-std=gnu11 -O2 -g -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror
	-march=rv64imac_zicsr_zifencei -mabi=lp64 -mcmodel=medany -mno-relax
	-ffreestanding -fno-stack-protector -fno-asynchronous-unwind-tables -nostdlib
	-Wl,--no-dynamic-linker,--build-id=none,--no-warn-rwx-segments,-z,noexecstack
	-I${PROJECT_SOURCE_DIR}/libhspv)
set(at_any_address -fpie -Wl,-pie -T ${CMAKE_CURRENT_SOURCE_DIR}/lib/guest.ld)
set(at_start_of_ram -fno-pie -no-pie -T ${CMAKE_CURRENT_SOURCE_DIR}/kernel/kernel.ld)
file(GLOB_RECURSE guest_headers CONFIGURE_DEPENDS *.h *.ld)
set(guest_library lib/start.S lib/console.c lib/tree.c)

# add_guest(NAME SOURCE... [FLAGS FLAG...]). The flags replace at_any_address.
function(add_guest name)
	cmake_parse_arguments(arg "" "" FLAGS ${ARGN})
	set(sources ${arg_UNPARSED_ARGUMENTS})
	if(NOT arg_FLAGS)
		set(arg_FLAGS ${at_any_address})
	endif()
	set(out ${guest_dir}/${name})
	add_custom_command(
		OUTPUT ${out}.elf ${out}.bin ${out}.sym
		COMMAND ${CMAKE_COMMAND} -E make_directory ${guest_dir}
		COMMAND ${CROSS_COMPILE}gcc ${guest_flags} ${arg_FLAGS} ${sources} -o ${out}.elf
		COMMAND ${CROSS_COMPILE}objcopy -O binary ${out}.elf ${out}.bin
		COMMAND ${CROSS_COMPILE}nm ${out}.elf > ${out}.sym
		DEPENDS ${sources} ${guest_headers}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
		COMMENT "Building the ${name} guest"
		VERBATIM)
	set(guest_images ${guest_images} ${out}.bin PARENT_SCOPE)
endfunction()

add_guest(rt ${guest_library} lib/irq.c lib/virtio.c rt/rt.c rt/link.c rt/network.c rt/ping.c
	rt/ring.c rt/goldfish_rtc.c rt/ns16550.c rt/sifive_pwm.c)
add_guest(probe ${guest_library} probe/probe.c probe/operations.S
	probe/listener.c probe/listener_entry.S)
add_guest(paths ${guest_library} probe/probe.c probe/operations.S
	paths/entry.S paths/storm.c paths/timers.c paths/trial.c)
add_guest(feeder ${guest_library} feeder/feeder.c rt/goldfish_rtc.c)
add_guest(link ${guest_library} link/link.c rt/goldfish_rtc.c rt/sifive_pwm.c)
add_guest(bench bench/entry.S ${guest_library} bench/bench.c bench/nmi_entry.S rt/goldfish_rtc.c)
add_guest(services ${guest_library} services/services.c services/operations.S probe/operations.S
	bench/nmi_entry.S)
add_guest(pager-bench ${guest_library} pager-bench/pager_bench.c pager-bench/workloads.c
	${PROJECT_SOURCE_DIR}/libhspv/base/sha256.c)
add_guest(paged paged/layout.S paged/paged.c lib/console.c)
add_guest(random ${guest_library} lib/virtio.c random/random.c random/network.c
	random/operations.S)
add_guest(lock-pmp lock-pmp/lock_pmp.S)
add_guest(dirt dirt/dirt.S)
add_guest(victim ${guest_library} interference/victim.c interference/workloads.c
	interference/latency.c)
add_guest(aggressor ${guest_library} interference/aggressor.c)
add_guest(sweeper sweeper/start.S sweeper/sweeper.c)

# These are written for a bare board, and know nothing of partitions.
set(kernel kernel/start.S kernel/kernel.c lib/console.c lib/board.c)
foreach(board IN ITEMS virt sifive_u)
	add_guest(kernel-${board} ${kernel} kernel/tour.c kernel/operations.S
		FLAGS ${at_start_of_ram} -DBOARD_${board})
	add_guest(hart-zero-${board} lib/start.S lib/console.c lib/board.c hart-zero/hart_zero.c
		FLAGS ${at_any_address} -DBOARD_${board})
endforeach()
add_guest(kernel-bench ${kernel} kernel/bench.c FLAGS ${at_start_of_ram})

add_custom_target(guests ALL DEPENDS ${guest_images})
