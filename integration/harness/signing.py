# SPDX-License-Identifier: BSD-2-Clause
"""Keys that openssl makes while a test runs, and FITs that stock mkimage signs with them."""

import subprocess
from pathlib import Path
from typing import Mapping


class Key:
    """`source` is the node that `mkimage -K` writes for it, to follow a board's source."""

    def __init__(self, folder: Path, name: str, bits: int = 2048) -> None:
        self.name, self.bits, self._folder = name, bits, folder
        self.private, self.certificate = folder / f"{name}.key", folder / f"{name}.crt"
        self._run("openssl", "genrsa", "-out", self.private, str(bits))
        self._run("openssl", "req", "-batch", "-new", "-x509", "-subj", "/CN=test",
                  "-key", self.private, "-out", self.certificate)
        self._run("dtc", "-p", "4096", "-o", "key.dtb", source=b"/dts-v1/; / { };")
        self.sign({0: b"anything"}, "-K", "key.dtb", "-r")
        self.source = self._run("dtc", "-I", "dtb", "key.dtb").decode().removeprefix("/dts-v1/;")

    def _run(self, *command: str | Path, source: bytes = b"") -> bytes:
        return subprocess.run(command, cwd=self._folder, input=source, capture_output=True,
                              check=True, timeout=120).stdout

    def sign(self, parts: Mapping[int, bytes], *options: str) -> bytes:
        """A FIT that loads each part at its address, and starts at the first."""
        images = ""
        for index, (address, data) in enumerate(parts.items()):
            (self._folder / "parts").mkdir(exist_ok=True)
            (self._folder / f"parts/{index}").write_bytes(data)
            images += f"""part-{index} {{
                data = /incbin/("parts/{index}"); type = "firmware"; arch = "riscv";
                compression = "none"; load = <{address}>; entry = <{address}>;
                hash {{ algo = "sha256"; }}; }};"""
        others = ", ".join(f'"part-{index}"' for index in range(1, len(parts)))
        (self._folder / "fit.its").write_text(f"""/dts-v1/; / {{
            description = "a test's image"; images {{ {images} }};
            configurations {{ default = "config"; config {{
                firmware = "part-0"; {f"loadables = {others};" if others else ""}
                signature {{ algo = "sha256,rsa{self.bits}"; key-name-hint = "{self.name}";
                    sign-images = "firmware", "loadables"; }}; }}; }}; }};""")
        self._run("mkimage", "-f", "fit.its", "-k", ".", *options, "fit.itb")
        return (self._folder / "fit.itb").read_bytes()
