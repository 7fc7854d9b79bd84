# SPDX-License-Identifier: BSD-2-Clause
"""`hspv key`, and `--sign` of `pack` and `run`."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.board import VIRT
from harness.linux import ManagingLinux
from harness.signing import Key

pytestmark = pytest.mark.usefixtures("in_own_directory")

UNKEYED = ("qemu:virt", VIRT.example, ManagingLinux.EXAMPLE)
SYSTEM = (*UNKEYED, "key.dtsi", "keyed.dtsi")
PACK = ("pack", *SYSTEM, "--partition=rt", "--image=rt=code", "-o", "rt.itb")


def openssl(*arguments):
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys"), "dev")


@pytest.fixture(autouse=True)
def files(in_own_directory, hspv, key):
    hspv.output("key", key.private, "-o", "key.dtsi")
    Path("keyed.dtsi").write_text('&{/chosen/opensbi-domains/rt} { hspv,key = "dev"; };')
    Path("code").write_bytes(b"some code")


def test_each_form_of_a_key_gives_one_public_node(hspv, key):
    openssl("rsa", "-in", key.private, "-pubout", "-out", "dev.pem")
    assert hspv.output("key", key.certificate) == hspv.output("key", "dev.pem") \
        == Path("key.dtsi").read_bytes()
    assert b"key      dev, RSA-2048\n" in hspv.output("plan", *SYSTEM)


def test_pack_signs_with_a_file_or_a_directory_and_gives_the_measurement(hspv, key):
    Path("disk").write_bytes(b"a ramdisk")
    answer = hspv(*PACK, "--sign", key.private, "--initrd=rt=disk")
    digests = b"".join(hashlib.sha256(part).digest() for part in (b"some code", b"a ramdisk"))
    assert answer.status == 0
    assert f"rt will run SHA-256 {hashlib.sha256(digests).hexdigest()}\n" in answer.err
    first = Path("rt.itb").read_bytes()
    assert b"sha256,rsa2048" in first

    # The same with the node that mkimage writes, and a name that a shell would take apart.
    Path("key.dtsi").write_text(key.source)
    shutil.copytree(key.private.parent, "my; 'keys")
    hspv.output(*PACK, "--sign", "my; 'keys", "--initrd=rt=disk")
    assert Path("rt.itb").read_bytes() == first
    assert first in hspv.output("pack", *SYSTEM, "--image=rt=rt.itb", "--image=linux=code")


def test_pack_measures_an_unsigned_image_when_asked(hspv):
    answer = hspv("pack", *UNKEYED, "--partition=rt", "--image=rt=code", "--verbose")
    assert f"rt will run SHA-256 {hashlib.sha256(b'some code').hexdigest()}\n" in answer.err


def test_run_signs_the_self_tests_probe(hspv, key):
    console = hspv.output("run", "--selftest", *SYSTEM, "--sign", key.private).decode()
    assert "[rt] selftest: PASS" in console and ", signed" in console


def test_what_could_not_start_is_refused_and_nothing_is_written(hspv, key):
    def refused(status, words, *arguments):
        before = set(os.listdir())
        answer = hspv(*arguments)
        assert answer.status == status and words in answer.err, answer.err
        assert set(os.listdir()) == before

    openssl("genrsa", "-out", "other.key", "2048")
    openssl("genrsa", "-out", "short.key", "1024")
    openssl("genrsa", "-3", "-out", "three.key", "2048")
    openssl("ecparam", "-genkey", "-name", "prime256v1", "-out", "curve.key")
    openssl("rsa", "-in", key.private, "-aes128", "-passout", "pass:test", "-out", "locked.key")
    shutil.copy(key.private, "a name.key")
    hspv.output("pack", *UNKEYED, "--partition=rt", "--image=rt=code", "-o", "unsigned.itb")

    refused(1, "give --sign KEY, or a signed FIT", *PACK)
    refused(1, "it is not the key dev", *PACK, "--sign=other.key")
    refused(2, "not a private key", *PACK, "--sign", key.certificate)
    refused(2, "it is encrypted", *PACK, "--sign=locked.key")
    refused(2, "No such file", *PACK, "--sign=absent.key")
    refused(2, "./dev.key", *PACK, "--sign=.")
    refused(2, "regular file", *PACK, "--sign=/dev/null")
    refused(2, "both input and output", *PACK, "--sign=other.key", "-o", "other.key")
    refused(1, "has no signature", "pack", *SYSTEM, "--partition=rt", "--image=rt=unsigned.itb")
    refused(1, "linux has no hspv,key", "pack", *SYSTEM, "--partition=linux",
            "--image=linux=code", "--sign", key.private)
    refused(1, "exactly one key called dev", "check", *UNKEYED, "keyed.dtsi")
    for name, words in [("short.key", "2048 or 4096 bits"), ("three.key", "exponent 65537"),
                        ("curve.key", "not an RSA key"), ("code", "not an RSA key"),
                        ("locked.key", "its public half"), ("a name.key", "names the key")]:
        refused(2, words, "key", name, "-o", "new.dtsi")
    refused(2, "both input and output", "key", "other.key", "-o", "other.key")
    refused(2, "one KEY", "key")
