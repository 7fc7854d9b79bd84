#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Installs Renode from conda-forge into the cache, once, and prints the path.
set -euo pipefail
# shellcheck source=cmake/download.sh
. "$(dirname "$0")/../../cmake/download.sh"

version=1.16.1

# Renode finds its files through the environment, so the result may be moved.
install() {
	say "installing Renode $version from conda-forge into $cache"
	rmdir "$1"
	micromamba create -y -q -p "$1" --override-channels -c conda-forge \
		"renode-cli=$version"
}

[ -d "$cache/renode-$version" ] || command -v micromamba >/dev/null || {
	say "Renode is not in $cache, and there is no micromamba to install it"
	exit 1
}
cached "renode-$version" install
