# SPDX-License-Identifier: BSD-2-Clause
"""Fixtures for the emulator tests. HSPV_BUILD_DIR names the build to test."""

import contextlib
import os
from pathlib import Path
from typing import Any, Callable, Iterator

import pytest

from harness.board import VIRT, Board
from harness.build import RELEASES, Build
from harness.system import System
from harness.tool import Tool


@pytest.fixture(scope="session")
def build_dir() -> Path:
    if "HSPV_BUILD_DIR" not in os.environ:
        pytest.exit("set HSPV_BUILD_DIR, or use ./run test", returncode=2)
    return Path(os.environ["HSPV_BUILD_DIR"]).resolve()


@pytest.fixture(scope="session", params=list(RELEASES))
def build(request: pytest.FixtureRequest, build_dir: Path) -> Build:
    """The build on each OpenSBI release in turn."""
    return Build(build_dir, request.param)


@pytest.fixture(scope="session")
def board() -> Board:
    return VIRT


@pytest.fixture(scope="session")
def hspv(build_dir: Path) -> Tool:
    return Tool(build_dir / "bin/hspv")


@pytest.fixture
def in_own_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def boot(board: Board, build: Build) -> Iterator[Callable[..., System]]:
    """Starts a System that runs until the test ends or the next one starts.

    pytest shows its console if the test fails.
    """
    with contextlib.ExitStack() as running:
        def start(*args: Any, wait: bool = True, **options: Any) -> System:
            running.close()
            options.setdefault("interactive", False)
            system = System(board, build, *args, **options)
            running.callback(lambda: print(system.transcript()))
            running.enter_context(system)
            if wait:
                system.wait_for_guests()
            return system

        yield start
