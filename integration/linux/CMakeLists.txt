# SPDX-License-Identifier: BSD-2-Clause
# Builds linux/initramfs.cpio: Debian's BusyBox and virtio drivers, init, hspvctl with guests for it
# to load, and each C file here and in ../examples. linux/stress-ng.cpio and cyclictest.cpio are
# that with the program, whose libraries would slow every other boot. linux/mount-root.cpio only
# mounts a disk, which the tests fill with the contents of the first.

set(root ${CMAKE_CURRENT_BINARY_DIR}/root)
set(initramfs ${PROJECT_BINARY_DIR}/linux/initramfs.cpio)
set(busybox ${HSPV_DEBIAN_DIR}/usr/bin/busybox)
set(modules drivers/block/virtio_blk drivers/virtio/virtio_mmio net/core/failover
	drivers/net/net_failover drivers/net/virtio_net)
list(TRANSFORM modules REPLACE .+ ${HSPV_DEBIAN_DIR}/usr/lib/modules/*/kernel/\\0.ko*)
file(GLOB modules ${modules})
set(hspvctl ${PROJECT_BINARY_DIR}/firmware/hspvctl)
set(guests ${PROJECT_BINARY_DIR}/guests/rt.bin ${PROJECT_BINARY_DIR}/guests/probe.bin)
file(MAKE_DIRECTORY ${root}/bin ${root}/guests ${PROJECT_BINARY_DIR}/linux)

file(GLOB sources CONFIGURE_DEPENDS *.c ../examples/*.c)
foreach(source IN LISTS sources)
	cmake_path(GET source STEM name)
	add_custom_command(OUTPUT ${root}/bin/${name}
		COMMAND ${CROSS_COMPILE}gcc ${HSPV_WARNINGS} -O2 -static -s -I${PROJECT_SOURCE_DIR}/include
			-o ${root}/bin/${name} ${source}
		DEPENDS ${source} ${PROJECT_SOURCE_DIR}/include/hspv/ring.h
		VERBATIM)
	list(APPEND programs ${root}/bin/${name})
endforeach()

add_custom_command(OUTPUT ${initramfs}
	COMMAND ${CMAKE_COMMAND} -E copy ${busybox} ${hspvctl} bin/
	COMMAND ${CMAKE_COMMAND} -E copy ${guests} guests/
	COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/init ${modules} .
	COMMAND find . | ${CPIO} --quiet -o -H newc -R 0:0 -O ${initramfs}
	DEPENDS ${busybox} ${modules} init ${programs} ${hspvctl} ${guests}
	WORKING_DIRECTORY ${root}
	VERBATIM)
add_custom_target(initramfs ALL DEPENDS ${initramfs})
add_dependencies(initramfs hspvctl guests)

# Numbered in the order in which they load. The PWM is the real-time guest's on sifive_u.
set(early ${CMAKE_CURRENT_BINARY_DIR}/early)
set(mount_root ${PROJECT_BINARY_DIR}/linux/mount-root.cpio)
set(number 10)
file(MAKE_DIRECTORY ${early}/bin ${early}/modules)
foreach(name IN ITEMS lib/crc16 crypto/crc32c_generic fs/mbcache fs/jbd2/jbd2 fs/ext4/ext4
		drivers/virtio/virtio_mmio drivers/block/virtio_blk drivers/block/loop
		drivers/mtd/mtd drivers/mtd/mtd_blkdevs drivers/mtd/mtdblock
		drivers/mtd/spi-nor/spi-nor drivers/spi/spi-sifive drivers/pwm/pwm-sifive)
	file(GLOB module ${HSPV_DEBIAN_DIR}/usr/lib/modules/*/kernel/${name}.ko*)
	if(NOT module)
		message(FATAL_ERROR "Debian's kernel has no module ${name}.")
	endif()
	cmake_path(GET module FILENAME file)
	list(APPEND copy_modules COMMAND ${CMAKE_COMMAND} -E copy ${module} modules/${number}-${file})
	math(EXPR number "${number} + 1")
endforeach()
add_custom_command(OUTPUT ${mount_root}
	COMMAND ${CMAKE_COMMAND} -E copy ${busybox} bin/
	COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/mount-root.sh init
	${copy_modules}
	COMMAND find . | ${CPIO} --quiet -o -H newc -R 0:0 -O ${mount_root}
	DEPENDS ${busybox} mount-root.sh
	WORKING_DIRECTORY ${early}
	VERBATIM)
add_custom_target(initramfs-mount-root ALL DEPENDS ${mount_root})

foreach(program IN ITEMS stress-ng cyclictest)
	set(archive ${PROJECT_BINARY_DIR}/linux/${program}.cpio)
	add_custom_command(OUTPUT ${archive}
		COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/add-program.sh ${CROSS_COMPILE}readelf ${CPIO}
			${HSPV_DEBIAN_DIR} ${program} ${initramfs} ${archive}
		DEPENDS add-program.sh ${initramfs} ${HSPV_DEBIAN_DIR}/usr/bin/${program}
		VERBATIM)
	add_custom_target(initramfs-${program} ALL DEPENDS ${archive})
	add_dependencies(initramfs-${program} initramfs)
endforeach()
