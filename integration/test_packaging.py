# SPDX-License-Identifier: BSD-2-Clause
"""Every way to vendor, install and rebase libhspv, from outside the checkout.

OpenSBI is built twice: by CMake from a Git URL, with the example BSP's table, and by plain make
from the sources that the first build installed.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pexpect
import pytest

from harness.board import VIRT_IMSIC
from harness.build import Build, Firmware
from harness.guests import LOAD_FAULT
from harness.machine import PATIENCE
from harness.system import System, remainder_partition, rt_partition
from harness.tree import build_tree

PROJECT = Path(__file__).resolve().parent.parent
BSP = PROJECT / "integration/bsp"
OPENSBI = Path(os.environ["HSPV_OPENSBI_DIR"])
CROSS_COMPILE = os.environ["CROSS_COMPILE"]
JOBS = f"-j{os.cpu_count()}"
EXAMPLE_SOC = '/ { compatible = "example,soc1"; };'
KEY_STORE = 0x1000_8000


def attempt(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=600, **options)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def modification_times(tree):
    return {path: path.stat().st_mtime_ns for path in [tree, *tree.rglob("*")]}


@dataclass(frozen=True)
class Outside(Build):
    """The build's guests on a firmware from elsewhere."""
    image: Path = Path()

    def firmware(self, kind="dynamic", stock=False):
        return Firmware(self.image, False)


def example(board, build_dir, image, source=""):
    return System(board, Outside(build_dir, image=image),
                  [remainder_partition(board), rt_partition(board)], source,
                  config=board.example.read_text(), interactive=False)


def assert_partitions(board, build_dir, image):
    with example(board, build_dir, image) as system:
        system.wait_for_guests()
        assert system.probe.access("lwu", board.rt_ram.base).cause == LOAD_FAULT
        system.rt.assert_undisturbed()
        return system.output


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaging")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def url(work):
    """A repository with the project as it is now, committed or not."""
    origin = work / "origin"
    shutil.copytree(PROJECT, origin, ignore=lambda folder, names: [
        name for name in names if Path(folder) == PROJECT and name.startswith(("build", "."))])
    run("git", "init", "-b", "main", cwd=origin)
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
        "-c", "commit.gpgsign=false", "commit", "-m", "Snapshot", cwd=origin)
    return origin.as_uri()


@pytest.fixture(scope="module")
def installed(work, url):
    """The prefix of each installation. One has been moved, and the clone and its build are gone."""
    clone, build = work / "clone", work / "build"
    run("git", "clone", url, clone)
    run("cmake", "-S", clone, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug",
        "-DHSPV_TESTS=OFF", f"-DOPENSBI_SOURCE_DIR={OPENSBI}", f"-DCROSS_COMPILE={CROSS_COMPILE}",
        f"-DHSPV_SOC_SOURCES={BSP / 'example_soc.c'}", "-DCMAKE_INSTALL_LIBDIR=lib",
        f"-DCMAKE_INSTALL_PREFIX={work / 'first'}")
    run("cmake", "--build", build, "--target", "install")
    (work / "first").rename(work / "moved")

    run("cmake", "--build", build, "--target", "package")
    (tgz,), (deb,) = build.glob("*.tar.gz"), build.glob("*.deb")
    (work / "tgz").mkdir()
    run("tar", "-xf", tgz, "-C", work / "tgz", "--strip-components=1")
    run("dpkg-deb", "-x", deb, work / "deb")
    assert "device-tree-compiler" in run("dpkg-deb", "-f", deb, "Depends")

    shutil.rmtree(clone)
    shutil.rmtree(build)
    return {"git": work / "moved", "tgz": work / "tgz", "deb": work / "deb/usr"}


@pytest.fixture(scope="module")
def prefix(installed):
    return installed["git"]


@pytest.fixture
def board_file(board, tmp_path):
    def write(source=""):
        (tmp_path / "board.dtb").write_bytes(build_tree(board, source))
        return tmp_path / "board.dtb"

    return write


def assert_plans(program, tree):
    with tree.open("rb") as blob:
        assert sorted(run(program, stdin=blob).split()) == ["linux", "rt"]


@pytest.mark.parametrize("way", ["add_subdirectory", "FetchContent", "find_package"])
def test_a_cmake_project_gets_the_library_and_nothing_else(
        way, request, url, board, board_file, tmp_path):
    if way == "find_package":
        options = [f"-DCMAKE_PREFIX_PATH={request.getfixturevalue('prefix')}"]
    else:
        options = [f"-DFROM_GIT={url}" if way == "FetchContent" else f"-DFROM_DIRECTORY={PROJECT}",
                   f"-DOPENSBI_SOURCE_DIR={OPENSBI}", f"-DCROSS_COMPILE={CROSS_COMPILE}"]
    build = tmp_path / "build"
    run("cmake", "-S", BSP / "consumer", "-B", build, "-G", "Ninja", "-DCMAKE_C_FLAGS=", *options)
    log = run("cmake", "--build", build, "--target", "partitions", "--verbose")
    assert_plans(build / "partitions", board_file(board.example.read_text()))

    (command,) = re.findall(r".* -c \S*/partitions\.c$", log, re.MULTILINE)
    assert not re.search(r" -(W|std|D|O|g|f)|-I\S*/libhspv ", command)
    assert "Total Tests: 0" in run("ctest", "--test-dir", build, "-N")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    assert not list(build.glob("CPack*"))


def test_the_worked_example_passes_against_the_installed_package(prefix, tmp_path):
    example = BSP / "plic-test"
    assert len((example / "test_plic.c").read_text().splitlines()) < 60
    run("cmake", "-S", example, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    run("ctest", "--test-dir", tmp_path, "--no-tests=error", "--output-on-failure")


def test_the_header_the_tool_and_the_packages_state_one_version(prefix, tmp_path):
    *numbers, string = run(
        "cc", "-E", "-P", f"-I{prefix}/include", "-imacros", "hspv/version.h", "-xc", "-",
        input="HSPV_VERSION_MAJOR HSPV_VERSION_MINOR HSPV_VERSION_PATCH HSPV_VERSION_STRING"
    ).split(maxsplit=3)
    version = ".".join(numbers)
    assert re.sub(r'["\s]', "", string) == version
    assert run(prefix / "bin/hspv", "--version") == f"hspv {version}\n"
    assert run("pkg-config", "--modversion", prefix / "lib/pkgconfig/hspv.pc") == f"{version}\n"

    major, minor, _ = map(int, numbers)
    for wanted, found in ((f"{version} EXACT", True), (f"{major}.{minor + 1}", False)):
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(wants C)\n"
            f"find_package(hspv {wanted} REQUIRED)\n")
        result = attempt("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja",
                         f"-DCMAKE_PREFIX_PATH={prefix}")
        assert (result.returncode == 0) == found, result.stdout


def test_pkg_config_gives_the_flags(prefix, board, board_file, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "hspv",
                env={**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")})
    run("cc", BSP / "consumer/partitions.c", *flags.split(), "-o", tmp_path / "partitions")
    assert_plans(tmp_path / "partitions", board_file(board.example.read_text()))


@pytest.mark.parametrize("origin", ["git", "tgz", "deb"])
def test_the_installed_tool_boots_two_partitions(
        origin, installed, board, board_file, build_dir, tmp_path):
    guests = Build(build_dir)
    command = [installed[origin] / "bin/hspv", "run", board_file(), board.example,
               "--image", f"rt={guests.guest('rt')}", "--image", f"linux={guests.guest('rt')}"]
    with pexpect.spawn("timeout", ["--foreground", "-k", "2", "120", *map(str, command)],
                       cwd=tmp_path, timeout=PATIENCE) as console:
        awaited = [r"\[rt\] interrupts [1-9]\d*, priority 5, canary intact", r"\[linux\] "]
        while awaited:
            awaited.pop(console.expect(awaited))


def test_the_schema_is_installed(installed):
    for prefix in installed.values():
        assert (prefix / "share/hspv/schema/hspv.yaml").read_text() \
            == (PROJECT / "schema/hspv.yaml").read_text()


def test_the_installed_tool_runs_its_self_test(installed, board, board_file):
    console = run(installed["deb"] / "bin/hspv", "run", "--selftest", board_file(), board.example)
    assert "[rt] selftest: PASS" in console and "[linux] selftest: PASS" in console


def test_a_bsp_table_takes_effect_in_the_firmware(prefix, board, build_dir):
    image = prefix / "share/hspv/fw_dynamic.bin"
    with example(board, build_dir, image, EXAMPLE_SOC) as system:
        system.wait_for_guests()
        system.find("^hspv: .*Example SoC1")
        assert system.probe.access("lwu", KEY_STORE).cause == LOAD_FAULT
        assert system.probe.load(board.spare_devices[0].window.base)
    with example(board, build_dir, Build(build_dir).firmware().image, EXAMPLE_SOC) as system:
        system.wait_for_guests()
        assert system.probe.load(KEY_STORE)


def test_a_bsp_table_takes_effect_in_the_tool(prefix, board, board_file, build_dir):
    arguments = ["plan", board_file(EXAMPLE_SOC), board.example]
    assert "Example SoC1" in run(prefix / "bin/hspv", *arguments)
    assert "Example SoC1" not in attempt(build_dir / "bin/hspv", *arguments).stdout


def test_a_build_without_bearssl_refuses_a_key(prefix, board, board_file, build_dir):
    keyed = '&{/chosen/opensbi-domains/rt} { hspv,key = "dev"; };'
    result = attempt(prefix / "bin/hspv", "check", board_file(board.example.read_text() + keyed))
    assert result.returncode == 1 and "BEARSSL_SOURCE_DIR" in result.stdout
    with example(board, build_dir, prefix / "share/hspv/fw_dynamic.bin", keyed) as system:
        (error,) = system.refusal()
        assert "built without BearSSL" in error


def link(kit, folder, *inputs, flags=None):
    """As in docs/vendoring.md."""
    return attempt(f"{CROSS_COMPILE}gcc", kit / "fw_dynamic.o", *inputs, f"-L{kit}",
                   "-T", kit / "fw_dynamic.elf.ld", f"@{flags or kit / 'link.flags'}",
                   "-o", folder / "fw.elf")


def link_image(kit, folder, *inputs):
    result = link(kit, folder, *inputs)
    assert result.returncode == 0, result.stdout
    run(f"{CROSS_COMPILE}objcopy", "-S", "-O", "binary", folder / "fw.elf", folder / "fw.bin")
    return folder / "fw.bin"


def test_a_firmware_links_from_installed_files_with_code_of_its_own(
        installed, board, build_dir, tmp_path):
    opensbi = installed["tgz"] / "share/hspv/opensbi"
    (tmp_path / "own.c").write_text("""
        #include <sbi/sbi_console.h>
        int __real_sbi_ecall_init(void);
        int __wrap_sbi_ecall_init(void)
        {
            sbi_printf("own code runs\\n");
            return __real_sbi_ecall_init();
        }""")
    image = link_image(opensbi / "lib", tmp_path, tmp_path / "own.c", "-ffreestanding",
                       f"-I{opensbi}/include", "-include", opensbi / "lib/autoconf.h",
                       "-Wl,--wrap=sbi_ecall_init")
    assert "own code runs" in assert_partitions(board, build_dir, image)


def test_a_link_without_the_wraps_fails(prefix, tmp_path):
    kit = prefix / "share/hspv/opensbi/lib"
    (tmp_path / "flags").write_text(re.sub(r".*--wrap.*", "", (kit / "link.flags").read_text()))
    result = link(kit, tmp_path, flags=tmp_path / "flags")
    assert result.returncode and "__real_" in result.stdout


class Make:
    """OpenSBI's Makefile on private copies of OpenSBI and of the installed sources."""

    def __init__(self, folder, prefix):
        self.tree = shutil.copytree(OPENSBI, folder / "opensbi",
                                    ignore=shutil.ignore_patterns(".git", "build"))
        self.sources = shutil.copytree(prefix / "share/hspv/src", folder / "hspv")
        self.glue = self.sources / "platform-glue/hspv"
        self.out = folder / "out"
        self.out.mkdir()
        self.image = self.out / "platform/hspv/firmware/fw_dynamic.bin"
        self.defconfig = folder / "virt_defconfig"
        self.defconfig.write_text("".join(f"CONFIG_{option}=y\n" for option in """
            FDT_IPI FDT_IPI_MSWI FDT_IRQCHIP FDT_IRQCHIP_PLIC FDT_SERIAL FDT_SERIAL_UART8250
            FDT_IRQCHIP_APLIC FDT_IRQCHIP_IMSIC FDT_TIMER FDT_TIMER_MTIMER""".split()))

    def __call__(self, *arguments, platform=None):
        platform = platform or [f"PLATFORM_DIR={self.glue.parent}", "PLATFORM=hspv"]
        return attempt("make", "-C", self.tree, JOBS, f"O={self.out}", *platform,
                       f"CROSS_COMPILE={CROSS_COMPILE}", f"PLATFORM_DEFCONFIG={self.defconfig}",
                       *arguments)


@pytest.fixture(scope="module")
def make(work, prefix):
    make = Make(work / "make", prefix)
    before = [modification_times(tree) for tree in (make.tree, make.sources)]
    result = make("install", f"I={work}/make/root")
    assert result.returncode == 0, result.stdout
    # Permissions would not stop root, so this stands for source trees that are read-only.
    assert before == [modification_times(tree) for tree in (make.tree, make.sources)]
    return make


@pytest.fixture
def append(make):
    """Adds text to a file of the copies until the test ends, as a later release might."""
    originals = {}

    def change(path, text):
        originals[path] = path.read_text()
        path.write_text(originals[path] + text)

    yield change
    for path, text in originals.items():
        path.write_text(text)


def test_plain_make_installs_a_firmware_and_the_files_to_link_one(
        make, work, board, build_dir, tmp_path):
    root = work / "make/root"
    (image,) = root.glob("share/opensbi/*/hspv/firmware/fw_dynamic.bin")
    (kit,) = root.glob("lib64/*/opensbi/hspv/lib")
    assert_partitions(board, build_dir, image)
    assert link_image(kit, tmp_path).read_bytes() == image.read_bytes()

    options = (kit / "autoconf.h").read_text()
    assert "FDT_SERIAL_UART8250" in options and "FDT_SERIAL_SIFIVE" not in options


def test_the_platform_may_be_named_by_its_folder_and_nothing_is_built_twice(make):
    assert make().returncode == 0
    before = make.image.stat().st_mtime_ns
    result = make(platform=[f"PLATFORM_DIR={make.glue}"])
    assert result.returncode == 0, result.stdout
    assert make.image.stat().st_mtime_ns == before


def test_opensbis_test_payload_is_linked_after_the_library(make):
    # In a parallel build it could otherwise read an archive that is still being written.
    built = make.out / "platform/hspv"
    payload, library = built / "firmware/payloads/test.elf", built / "lib/libhspv.a"
    payload.unlink()
    library.unlink()
    result = make(payload)
    assert result.returncode == 0, result.stdout
    assert library.stat().st_mtime_ns <= payload.stat().st_mtime_ns


def test_plain_make_follows_the_list_of_bsp_tables(make):
    assert make(f"HSPV_SOC_SOURCES={BSP / 'example_soc.c'}").returncode == 0
    assert b"Example SoC1" in make.image.read_bytes()
    assert make().returncode == 0
    assert b"Example SoC1" not in make.image.read_bytes()


def test_wraps_that_miss_their_calls_fail_the_build(make, append):
    # The call in shortcut() is inlined, and so has no relocation.
    append(make.glue / "compat.mk", "hspv-wraps += called_by_nobody\n"
           "hspv-forbidden += sbi_ecall_init\n")
    append(make.tree / "lib/sbi/sbi_hart.c", "void shortcut(void) { sbi_hart_hang(); }\n")
    for _ in range(2):
        result = make()
        assert result.returncode and not make.image.exists()
        assert set(re.findall(r"hspv: error: \S+ (.*);", result.stdout)) == {
            "called_by_nobody is wrapped, but this OpenSBI no longer calls it from another file",
            "shortcut in sbi_hart.c calls sbi_hart_hang around its wrapper",
            "sbi_ecall_init is called, and would undo a partition's PMP entries"}


# A change of HSPV_WITHOUT rebuilds the whole library. Tests that build without setting it belong
# above this line, where the library still has every feature.
FEATURE_SYMBOLS = {"iommu": "hspv_riscv_iommu"} | {
    name: f"hspv_{name}_module"
    for name in ("cache", "images", "watchdog", "manager", "links", "nmi", "pager", "seeds",
                 "device_cache", "guest_harts", "machine_mode", "network", "doorbell", "aia")}


def test_without_the_pager_only_the_name_that_is_refused_remains(make):
    sources = [path.relative_to(PROJECT) for pattern in ("**/pager/*", "**/paging.c")
               for top in ("libhspv", "platform-glue") for path in (PROJECT / top).glob(pattern)]

    def messages_in(paths):
        return {text for path in paths for text in re.findall(
            r'"([^"\n]*)"', (PROJECT / path).read_text()) if text.count(" ") > 3}

    others = {path.relative_to(PROJECT) for path in PROJECT.glob("libhspv/**/*.[ch]")}
    messages = messages_in(sources) - messages_in(others - set(sources))

    def remains(without):
        result = make(f"HSPV_WITHOUT={without}")
        assert result.returncode == 0, result.stdout
        symbols = run(f"{CROSS_COMPILE}nm", "-l", make.image.with_suffix(".elf")).splitlines()
        strings = run(f"{CROSS_COMPILE}strings", make.image).splitlines()
        return ({line.split()[2] for line in symbols
                 if any(f"/{path}:" in line for path in sources)
                 or re.search("page[dr]|paging", line.split()[2])},
                {text.strip() for text in strings if text in messages
                 or re.search("page[dr]|paging|trusted|integrity|hspv,pinned", text)})

    symbols, strings = remains("")
    assert {"hspv_pager_module", "hspv_pager_plan", "__wrap_sbi_trap_redirect"} <= symbols
    assert {"hspv,pinned", "the page at 0x%lx fails its hash"} <= strings
    symbols, strings = remains("pager")
    assert not symbols
    # A printable byte of whatever lies before a string counts as a part of it.
    assert [text for text in strings if not text.endswith("hspv,paged")] == []
    assert make.image.read_bytes().count(b"hspv,paged") == 1


def test_features_compile_out_and_are_then_refused(make, work, board, build_dir):
    def features_in(elf):
        symbols = run(f"{CROSS_COMPILE}nm", elf).split()
        running = {feature for feature, symbol in FEATURE_SYMBOLS.items() if symbol in symbols}
        planning = {feature for feature in FEATURE_SYMBOLS if f"hspv_{feature}_plan" in symbols}
        assert planning == running
        return running

    def present(*without):
        result = make(f"HSPV_WITHOUT={' '.join(without)}")
        assert result.returncode == 0, result.stdout
        return features_in(make.image.with_suffix(".elf"))

    (whole,) = work.glob("make/root/share/opensbi/*/hspv/firmware/fw_dynamic.elf")
    assert features_in(whole) == set(FEATURE_SYMBOLS)
    assert present("images", "watchdog") == set(FEATURE_SYMBOLS) - {"images", "watchdog"}
    assert "glue_trap_entry" in run(f"{CROSS_COMPILE}nm", make.image.with_suffix(".elf"))
    assert not present(*FEATURE_SYMBOLS, "fast_paths")
    assert not re.search("glue_trap_entry|glue_.*mailbox|hspv_shortcut|__wrap_aclint",
                         run(f"{CROSS_COMPILE}nm", make.image.with_suffix(".elf")))
    assert_partitions(board, build_dir, make.image)
    wishes = """&{/chosen/opensbi-domains/rt} { hspv,watchdog-ms = <5>; cache-partitions = <1>;
            hspv,nmi-devices = <&{/soc/rtc@101000}>; hspv,paged = <&rt_ram &rt_ram>;
            hspv,machine-mode; hspv,guest-harts = <0>; hspv,private-setipnum; };
        &{/chosen/opensbi-domains} { link { compatible = "hspv,link"; };
            lan { compatible = "hspv,network"; }; bell { compatible = "hspv,doorbell"; }; };"""
    with example(board, build_dir, make.image, wishes) as system:
        assert sum("built without" in line for line in system.refusal()) == 9
    with example(VIRT_IMSIC, build_dir, make.image) as system:
        (error,) = system.refusal()
        assert "a build with aia" in error
    assert "HSPV_WITHOUT names harts" in make("HSPV_WITHOUT=harts").stdout


@pytest.mark.parametrize("variable", ["HSPV_SOC_SOURCES", "PLATFORM_DEFCONFIG",
                                      "BEARSSL_SOURCE_DIR"])
def test_a_missing_file_is_named(make, variable):
    result = make(f"{variable}=/missing.c")
    assert result.returncode and re.search(f"hspv: {variable}.*/missing.c", result.stdout)


def test_a_compile_test_that_fails_for_another_reason_chooses_nothing(make):
    result = make(f"CLANG_TARGET=-include {make.out}/absent.h", "OPENSBI_LD_PIE=y")
    assert result.returncode
    assert "hspv: neither sbi_ipi_raw_send" in result.stdout and "absent.h" in result.stdout
