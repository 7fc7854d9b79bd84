#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: fetch-opensbi.sh VERSION
# Downloads an OpenSBI release into the cache, once, and prints its path.
set -euo pipefail
# shellcheck source=cmake/download.sh
. "$(dirname "$0")/download.sh"

version=${1:-}
case $version in
1.8.1) hash=fb1ae61a85e966322101acb1c982f84d9eaafc4de7dd474a7d7546d9bb321c6f ;;
1.6) hash=d11702103f177a2914e94eec57ce5ed820296d874f6b6525c4482e55d71a3667 ;;
*) die "no hash is pinned for OpenSBI '$version'; set OPENSBI_SOURCE_DIR" ;;
esac

from_upstream() {
	local project=https://github.com/riscv-software-src/opensbi

	curl --fail --silent --location --connect-timeout 10 --max-time 120 \
		--output "$1" "$project/archive/refs/tags/v$version.tar.gz" &&
		sha256sum --check --status <<<"$hash  $1"
}

# The archive stays beside the tree, for the test that compares the two.
download() {
	local archive=$1/source.tar.gz

	say "downloading OpenSBI $version into $cache"
	from_upstream "$archive" ||
		from_debian "o/opensbi/opensbi_$version.orig.tar.gz" "$hash" "$archive" ||
		die "neither upstream nor Debian gave OpenSBI $version" \
			"with SHA-256 $hash"
	unpack "$archive" "$1/source"
}

cached "opensbi-$version" download | sed 's|$|/source|'
