#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: fetch-bearssl.sh
# Downloads Debian's source of BearSSL into the cache, once, and prints its path.
set -euo pipefail
# shellcheck source=cmake/download.sh
. "$(dirname "$0")/download.sh"

version=0.6+dfsg.1
hash=102a625bd8f6155260867a50c508df8d8c3f796985dd744df1a68e5cd1a79004

download() {
	local archive=$1/source.tar.xz

	say "downloading BearSSL $version into $cache"
	from_debian "b/bearssl/bearssl_$version.orig.tar.xz" "$hash" "$archive" ||
		die "Debian did not give BearSSL $version with SHA-256 $hash"
	unpack "$archive" "$1/source"
}

cached "bearssl-$version" download | sed 's|$|/source|'
