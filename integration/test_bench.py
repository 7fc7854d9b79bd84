# SPDX-License-Identifier: BSD-2-Clause
"""Each count meets its target and is near the recorded one, which the manual shows."""

import pytest

from bench import (aia, channels, counts, machine_mode, pager, paths, record, report, sealed,
                   services, signatures, size)
from bench.targets import KNOWN_MISSES, missed, misses
from harness.build import Build

ADVICE = "if that is intended, run ./run bench --record"


@pytest.mark.parametrize("group, run", [("paths", paths.run), ("counts", counts.run),
                                        ("size", size.run), ("machine-mode", machine_mode.run),
                                        ("channels", channels.run), ("aia", aia.run),
                                        ("sealed", sealed.run)])
def test_no_count_has_regressed(build_dir, group, run):
    build = Build(build_dir)
    measured = {"tools": record.tools(build), "figures": run(build, print)}
    recorded = record.load()[group]
    assert measured["figures"].keys() == recorded["figures"].keys()
    assert missed({group: measured}) == []
    assert record.regressions(recorded, measured) == [], f"{ADVICE} {group}"


def test_the_pager_meets_its_targets_and_has_not_regressed(build_dir):
    build = Build(build_dir)
    figures = pager.run(build, print)
    assert figures["busy_latency"]["ours"] < figures["clean_fault"]["ours"] / 10
    measured, recorded = {"tools": record.tools(build), "figures": figures}, record.load()["pager"]
    assert missed({"pager": measured}) == []
    assert figures.keys() == recorded["figures"].keys()
    assert record.regressions(recorded, measured) == [], f"{ADVICE} pager"


def test_a_signature_is_verified_in_time_on_its_own_hart_and_under_no_lock(build_dir):
    figures = signatures.run(Build(build_dir), print)
    assert missed({"signatures": {"tools": "", "figures": figures}}) == []
    for row in figures.values():
        assert row["other harts"] == 0 and row["longest lock"] < row["ours"] / 100


def test_no_service_has_regressed_or_takes_another_shared_lock(build_dir):
    build = Build(build_dir)
    measured = {"tools": record.tools(build), "figures": services.run(build, print)}
    recorded = record.load()["services"]

    def locks(group):
        return {name: counts.keys() & services.SHARED for name, counts in group["figures"].items()}

    assert locks(measured) == locks(recorded), f"{ADVICE} services"
    assert record.regressions(recorded, measured) == [], f"{ADVICE} services"


@pytest.mark.parametrize("measure, then, tools, passes, fails", [
    ("virt / IPI", (300, 290), "same", (323, 290), (325, 290)),
    ("virt / IPI", (300, 290), "other", (680, 580), (700, 580)),
    ("boot", (1000, 2000), "same", (1079, 2000), (1081, 2000)),
    ("lock: heap", (20, 1), "same", (28, 1), (29, 1)),
    ("nmi", (140, 1), "other", (160, 1), (162, 1)),
    ("virt / Timer interrupt", (0, 0), "other", (0, 0), (1, 0)),
    ("interrupt_traps", (0, 0), "other", (0, 0), (1, 0)),
    ("latency", (46, 46), "other", (50, 50), (45, 44)),
])
def test_what_counts_as_a_regression(measure, then, tools, passes, fails):
    def group(tools, pair):
        return {"tools": tools, "figures": {measure: dict(zip(("ours", "stock"), pair))}}

    assert record.regressions(group("same", then), group(tools, passes)) == []
    (message,) = record.regressions(group("same", then), group(tools, fails))
    assert message.startswith(measure)


def test_the_recorded_figures_miss_exactly_the_known_targets():
    assert {row.label for row in misses(record.load())} == KNOWN_MISSES.keys()


def one_path(machine, row, **counts):
    return {"paths": {"tools": "", "figures": {paths.key(machine, row): counts}}}


@pytest.mark.parametrize("machine, row, baseline, most", [
    ("sifive_u", "IPI", {"stock": 1000}, 150),
    ("watchdog", "Base extension: mimpid", {"stock": 1000}, 500),
    ("virt", "Passed on: HSM status", {"stock": 1000}, 1150),
    ("virt", "Timer interrupt", {"stock": 0}, 0),
    ("watchdog", "PLIC store: priority", {}, 160),
    ("link", "PLIC store: priority", {}, 200),
    ("H extension", "PLIC store: priority", {}, 200),
    ("link", "Other access: link, send", {}, 500),
    ("sifive_u", f"{paths.MISS}: load", {"mediated": 400}, 400),
    ("sifive_u", paths.RUN, {"mediated": 40000}, 0),
])
def test_a_missed_target_is_shown_and_fails(monkeypatch, machine, row, baseline, most):
    monkeypatch.delitem(KNOWN_MISSES, row, raising=False)
    for ours in most, most + 1:
        results = one_path(machine, row, ours=ours, **baseline)
        assert ("MISSED" in report.tables(results)["paths"]) == (ours > most)
        assert len(missed(results)) == (ours > most)


@pytest.mark.parametrize("way, row, unit, most", [
    ("emulated", machine_mode.TICK, "traps", 7), ("patched", machine_mode.CRITICAL, "traps", 0),
    ("patched", machine_mode.LONGEST, "ours", 160)])
def test_an_m_mode_guest_s_missed_target_is_shown_and_fails(way, row, unit, most):
    for count in most, most + 1:
        figures = {paths.key(way, row): {"ours": 1000, unit: count}}
        results = {"machine-mode": {"tools": "", "figures": figures}}
        assert ("MISSED" in report.tables(results)["machine-mode"]) == (count > most)
        assert len(missed(results)) == (count > most)


@pytest.mark.parametrize("row, most", [(channels.LONE_TRAPS, 10), (channels.DOORBELL, 600),
                                       (channels.UNHEARD, 0)])
def test_a_channel_s_missed_target_is_shown_and_fails(row, most):
    for count in most, most + 1:
        results = {"channels": {"tools": "", "figures": {row: {"ours": count}}}}
        assert ("MISSED" in report.tables(results)["channels"]) == (count > most)
        assert len(missed(results)) == (count > most)


@pytest.mark.parametrize("row, most", [(aia.IPI, 0), (aia.FRAME, 5), (aia.MSI_LATENCY, 40)])
def test_a_missed_target_of_the_aia_is_shown_and_fails(row, most):
    for count in most, most + 1:
        results = {"aia": {"tools": "", "figures": {row: {"ours": count, "stock": most}}}}
        assert ("MISSED" in report.tables(results)["aia"]) == (count > most)
        assert len(missed(results)) == (count > most)


def test_a_known_miss_is_shown_with_its_reason_and_fails_only_by_regression(monkeypatch):
    monkeypatch.setitem(KNOWN_MISSES, "IPI", "It is a long way.")
    then, now = (one_path("virt", "IPI", ours=ours, stock=1000) for ours in (200, 220))
    assert missed(then) == []
    assert "200 / 1,000 = 0.200 MISSED" in report.tables(then)["paths"]
    assert report.known_misses(then) == "- **Missed:** IPI. It is a long way."
    assert len(record.regressions(then["paths"], now["paths"])) == 1


@pytest.mark.parametrize("length", [1, 2, 90])
def test_a_waiting_loop_counts_once_and_a_working_one_in_full(length):
    copy, wait = [1, 2, 3, 4] * 64, list(range(100, 100 + length))
    trace = [0, *copy, *wait * (20000 // length), 5, *copy]
    assert paths.without_spinning(trace) == [0, *copy, *wait, 5, *copy]


def test_the_manual_shows_the_recorded_figures():
    for path, text in report.manual(record.load()).items():
        assert path.read_text() == text, f"{path.name} was edited; {ADVICE}"
