# SPDX-License-Identifier: BSD-2-Clause
"""Runs the hspv tool."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Answer:
    status: int
    out: bytes
    err: str


@dataclass(frozen=True)
class Tool:
    path: Path

    def __call__(self, *arguments: object, **options: Any) -> Answer:
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([str(self.path), *map(str, arguments)], stderr=subprocess.PIPE,
                              timeout=120, check=False, **options)
        return Answer(done.returncode, done.stdout, done.stderr.decode(errors="replace"))

    def output(self, *arguments: object) -> bytes:
        """What a command writes; it must succeed."""
        answer = self(*arguments)
        assert answer.status == 0, answer.err
        return answer.out

    def plan(self, *arguments: object) -> Any:
        return json.loads(self.output("plan", "--json", *arguments))
