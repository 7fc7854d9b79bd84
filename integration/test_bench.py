# SPDX-License-Identifier: BSD-2-Clause
"""Each count meets its target and is near the recorded one, which the manual shows."""

import pytest

from bench import counts, pager, record, report, services, size
from bench.targets import missed
from harness.build import Build

ADVICE = "if that is intended, run ./run bench --record"


@pytest.mark.parametrize("group, run", [("counts", counts.run), ("size", size.run)])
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


def test_no_service_has_regressed_or_takes_another_shared_lock(build_dir):
    build = Build(build_dir)
    measured = {"tools": record.tools(build), "figures": services.run(build, print)}
    recorded = record.load()["services"]

    def locks(group):
        return {name: counts.keys() & services.SHARED for name, counts in group["figures"].items()}

    assert locks(measured) == locks(recorded), f"{ADVICE} services"
    assert record.regressions(recorded, measured) == [], f"{ADVICE} services"


@pytest.mark.parametrize("measure, then, tools, passes, fails", [
    ("null_call", (300, 290), "same", (323, 290), (325, 290)),
    ("null_call", (300, 290), "other", (680, 580), (700, 580)),
    ("boot", (1000, 2000), "same", (1079, 2000), (1081, 2000)),
    ("lock: heap", (20, 1), "same", (28, 1), (29, 1)),
    ("enable_store", (140, 1), "other", (160, 1), (162, 1)),
    ("interrupt_traps", (0, 0), "other", (0, 0), (1, 0)),
    ("latency", (46, 46), "other", (50, 50), (45, 44)),
])
def test_what_counts_as_a_regression(measure, then, tools, passes, fails):
    def group(tools, pair):
        return {"tools": tools, "figures": {measure: dict(zip(("ours", "stock"), pair))}}

    assert record.regressions(group("same", then), group(tools, passes)) == []
    (message,) = record.regressions(group("same", then), group(tools, fails))
    assert message.startswith(measure)


def test_the_recorded_figures_meet_every_target():
    assert missed(record.load()) == []


def test_a_missed_target_is_shown_and_fails():
    results = record.load()
    for ours, verdict in ((110, "met"), (111, "MISSED")):
        results["counts"]["figures"]["null_call"] = {"ours": ours, "stock": 100}
        (line,) = [line for line in report.tables(results)["targets"].splitlines()
                   if "Null SBI call" in line]
        assert line.split("|")[-2].strip() == verdict
        assert len(missed(results)) == (verdict == "MISSED")


def test_the_manual_shows_the_recorded_figures():
    for path, text in report.manual(record.load()).items():
        assert path.read_text() == text, f"{path.name} was edited; {ADVICE}"
