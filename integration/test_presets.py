# SPDX-License-Identifier: BSD-2-Clause
"""Each of CMakePresets.json's presets sets up what it says.

The rest of CI builds the same targets, so these tests read what would be built and build nothing.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent


@pytest.fixture
def project(tmp_path):
    """The project under another path, as a preset builds beside the sources."""
    for entry in PROJECT.iterdir():
        if not entry.name.startswith(("build", ".", "CMakeUserPresets")):
            (tmp_path / entry.name).symlink_to(entry)
    return tmp_path


def attempt(project, *command, opensbi=""):
    return subprocess.run(command, cwd=project, env={**os.environ, "OPENSBI_SOURCE_DIR": opensbi},
                          capture_output=True, text=True, timeout=120)


def run(project, *command, **options):
    result = attempt(project, *command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def commands(project, preset):
    return run(project, "cmake", "--build", "--preset", preset, "--", "-t", "commands", "all")


def test_host_has_the_tool_and_every_unit_test_and_needs_no_cross_compiler(project):
    run(project, "cmake", "--preset", "host", "-DCROSS_COMPILE=missing-",
        opensbi=os.environ["HSPV_OPENSBI_DIR"])
    built = commands(project, "host")
    assert "-o bin/hspv " in built and "-Werror" in built and "PLATFORM=hspv" not in built

    def tests(*selection):
        listing = json.loads(run(project, "ctest", *selection, "--show-only=json-v1"))
        return [test["name"] for test in listing["tests"]]

    assert tests("--preset", "host") == tests("--test-dir", "build-host", "-L", "^unit$") != []


def test_firmware_builds_from_the_tree_that_the_environment_names(project):
    opensbi = os.environ["HSPV_OPENSBI_DIR"]
    run(project, "cmake", "--preset", "firmware",
        f"-DCROSS_COMPILE={os.environ['CROSS_COMPILE']}", opensbi=opensbi)
    built = commands(project, "firmware")
    assert f"-C {opensbi} " in built and "PLATFORM=hspv" in built and "-o bin/hspv " in built
    assert "cmocka" not in built


def test_firmware_without_a_tree_says_so(project):
    result = attempt(project, "cmake", "--preset", "firmware")
    assert result.returncode and "Set OPENSBI_SOURCE_DIR" in result.stderr
