# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# What the scripts that download have in common. Source it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hspv

say() {
	echo "run: $*" >&2
}

die() {
	say "error: $*"
	exit 1
}

# Prints the Debian mirror that apt uses, or DEBIAN_MIRROR if that is set.
debian_mirror() {
	local mirror=${DEBIAN_MIRROR:-}

	if [ -z "$mirror" ]; then
		# shellcheck disable=SC2016 # apt expands the field.
		mirror=$(apt-get indextargets --format '$(REPO_URI)' \
			'Label: Debian' 'Identifier: Packages' | sed -n 1p)
	fi
	[ -n "$mirror" ] || die "apt knows no Debian mirror;" \
		"run 'apt-get update', or set DEBIAN_MIRROR to one"
	echo "${mirror%/}"
}

# from_debian PATH_IN_POOL SHA256 FILE
# apt's own downloader knows its proxies and mirror lists, and checks the hash.
from_debian() {
	local mirror

	mirror=$(debian_mirror) || return
	rm -f "$3"
	/usr/lib/apt/apt-helper -qq -o APT::Sandbox::User="$(id -un)" \
		-o Acquire::Retries=3 download-file \
		"$mirror/pool/main/$1" "$3" "SHA256:$2"
}

# unpack ARCHIVE NEW_DIRECTORY
unpack() {
	mkdir "$2"
	tar -xf "$1" -C "$2" --strip-components=1 --no-same-owner
}

# cached NAME COMMAND...
# Prints the path of the cache's directory NAME. If it is not there, COMMAND
# fills an empty directory, given as its last argument, which gets that name
# only when it is complete. Concurrent callers wait for the first.
cached() {
	local entry=$cache/$1
	shift

	mkdir -p "$cache"
	(
		flock 9
		if [ ! -d "$entry" ]; then
			rm -rf "$entry.partial"
			mkdir "$entry.partial"
			"$@" "$entry.partial" >&2
			mv "$entry.partial" "$entry"
		fi
	) 9>"$entry.lock"
	echo "$entry"
}
