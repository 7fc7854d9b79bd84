# SPDX-License-Identifier: BSD-2-Clause
"""The build leaves OpenSBI unmodified, and only the glue depends on it."""
import os
import re
import subprocess
import tarfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
OPENSBI_HEADER = re.compile(
    r'^\s*#\s*include\s*[<"](?:.*/)?(?:sbi/|sbi_utils/|platform_override\.h)',
    re.MULTILINE)


def contents(tree):
    return {str(path.relative_to(tree)): path.read_bytes()
            for path in tree.rglob("*") if path.is_file()}


def released_contents(archive):
    with tarfile.open(archive) as tar:
        return {member.name.split("/", 1)[1]: tar.extractfile(member).read()
                for member in tar if not member.isdir()}


@pytest.mark.parametrize("variable",
                         ["HSPV_OPENSBI_DIR", "HSPV_OPENSBI_1_6_DIR"])
def test_the_opensbi_tree_is_byte_identical_after_a_build(variable, tmp_path):
    tree = Path(os.environ[variable])
    archive = tree.with_name("source.tar.gz")
    if archive.exists():
        # The firmware under test came from this tree: no need to build again.
        before = released_contents(archive)
    else:
        before = contents(tree)
        subprocess.run(
            ["cmake", "-S", PROJECT, "-B", tmp_path,
             f"-DOPENSBI_SOURCE_DIR={tree}",
             f"-DCROSS_COMPILE={os.environ['CROSS_COMPILE']}"], check=True)
        subprocess.run(["cmake", "--build", tmp_path, "--target", "firmware"],
                       check=True)

    after = contents(tree)
    assert "lib/sbi/sbi_init.c" in before
    assert [name for name in before.keys() | after.keys()
            if before.get(name) != after.get(name)] == []


def test_only_the_glue_includes_opensbi_headers():
    users = {folder.name
             for folder in PROJECT.iterdir()
             if not folder.name.startswith(("build", "."))
             for source in folder.rglob("*.[chS]")
             if OPENSBI_HEADER.search(source.read_text())}
    assert users == {"platform-glue"}


def test_the_host_library_needs_no_opensbi_or_cross_compiler(tmp_path):
    subprocess.run(["cmake", "-S", PROJECT, "-B", tmp_path,
                    "-DCMAKE_BUILD_TYPE=Debug", "-DCROSS_COMPILE=missing-"],
                   check=True)
    subprocess.run(["cmake", "--build", tmp_path, "--target", "hspv"],
                   check=True)
    assert (tmp_path / "libhspv.a").is_file()


def test_a_user_builds_neither_stock_opensbi_nor_test_guests(tmp_path):
    subprocess.run(["cmake", "-S", PROJECT, "-B", tmp_path, "-G", "Ninja",
                    f"-DOPENSBI_SOURCE_DIR={os.environ['HSPV_OPENSBI_DIR']}",
                    f"-DCROSS_COMPILE={os.environ['CROSS_COMPILE']}"], check=True)
    commands = subprocess.check_output(
        ["ninja", "-C", tmp_path, "-t", "commands", "all"], text=True)
    assert "PLATFORM=hspv" in commands
    assert "PLATFORM=generic" not in commands and "guest.ld" not in commands
