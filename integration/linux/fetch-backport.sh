#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Unpacks the riscv64 kernel and board trees of Debian 13's backports into the
# cache, once, and prints the path. Delete it to get a newer point release.
set -euo pipefail
# shellcheck source=cmake/download.sh
. "$(dirname "$0")/../../cmake/download.sh"

suite=trixie-backports
series=7.2

# Usage: foreign_apt FOLDER PROGRAM ARGUMENT...
# Runs apt on a state of its own, so it needs no root and changes nothing here.
foreign_apt() {
	"$2" -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$1/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Cache="$1" -o APT::Sandbox::User="$(id -un)" \
		-o APT::Architecture=riscv64 -o APT::Architectures=riscv64 \
		-o Acquire::Languages=none -o Acquire::Retries=3 "${@:3}"
}

# The series' kernels, newest first. Backports drop a series in time, so the
# others follow.
releases() {
	local all

	all=$(foreign_apt "$1" apt-cache pkgnames linux-binary- |
		sed -n 's/^linux-binary-\([0-9.]*+deb[0-9]*-riscv64\)$/\1/p' | sort -rV)
	grep "^${series//./\\.}[.+]" <<<"$all" || say "$suite has no Linux $series"
	grep -v "^${series//./\\.}[.+]" <<<"$all" || true
}

# A mirror may list a release whose files it lacks. The modules are left out:
# they are large, and no test loads one.
download() {
	local mirror release package apt=$1/apt
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	mirror=$(debian_mirror)
	mkdir -p "$apt/lists/partial"
	echo "deb [signed-by=$keyring] $mirror $suite main" >"$apt/sources.list"
	foreign_apt "$apt" apt-get -qq update
	for release in $(releases "$apt"); do
		say "downloading Linux $release from $suite into $cache"
		(cd "$apt" && foreign_apt "$apt" apt-get -qq download \
			"linux-binary-$release" "linux-base-$release") || continue
		for package in "$apt"/*"-${release}_"*.deb; do
			dpkg-deb --extract "$package" "$1"
		done
		rm -r "$apt"
		return
	done
	die "no riscv64 kernel can be had from $suite"
}

cached "debian-$suite-linux-$series" download
