# SPDX-License-Identifier: BSD-2-Clause
"""The rules accept a small library, and find each mistake that is put into it."""

import sys

from layers.rules import Files, problems

GOOD = {
    "base/list.h": "",
    "model/query.h": '#include "base/list.h"',
    "core/state.h": '#include <stdint.h>\n#include "base/list.h"\n/*\n#include "planner/p.h"\n*/',
    "planner/p.h": '#include "planner/tree/tree.h"',
    "planner/tree/tree.h": "",
    "drivers/a/a.h": "",
    "drivers/a/a.c": '#include "core/state.h"\nconst struct hspv_module_ops hspv_a_module = {};',
    "drivers/a/plan.h": '#include "planner/p.h"',
    "drivers/a/plan.c": '#include "plan.h"\nconst struct hspv_plan_ops hspv_a_plan = {};',
    "drivers/b/b.h": '#include "drivers/a/a.h"',
    "drivers/b/b.c": "const struct hspv_dma_driver hspv_b = {};",
    "features/c/c.h": '#include "drivers/b/b.h"',
    "features/c/c.c": "const struct hspv_module_ops hspv_c_module = {};",
    "soc/s.c": "const struct hspv_soc hspv_soc_s = { &hspv_b };",
    "builtin/list.h": 'X(a, BOTH, true, "") X(c, RUN, WITH(C), "") HSPV_SOC(s)',
}

# A file, the line that is added to it, and words of the problem.
MISTAKES = [
    ("base/list.h", '#include "model/query.h"', "base/ may not use model/"),
    ("model/query.h", '#include "core/state.h"', "model/ may not use core/"),
    ("planner/p.h", '#include "core/state.h"', "planner/ may not use core/"),
    ("planner/p.h", "# include <core/state.h>", "planner/ may not use core/"),
    ("planner/p.h", '#include "../core/state.h"', "planner/ may not use core/"),
    ("core/state.h", '#include "planner/p.h"', "core/ may not use planner/"),
    ("core/state.h", '#include "drivers/a/a.h"', "core/ may not use drivers/"),
    ("planner/p.h", '#include "features/c/c.h"', "planner/ may not use features/"),
    ("drivers/a/a.c", '#include "features/c/c.h"', "drivers/ may not use features/"),
    ("other/file.c", "", "is in no layer"),
    ("drivers/a/a.c", '#include "drivers/b/b.h"', "include each other"),
    ("planner/tree/tree.h", '#include "planner/p.h"', "include each other"),
    ("drivers/a/a.c", '#include "features/c/c.h"', "include each other"),  # By way of b.
    ("drivers/a/a.c", '#include "planner/p.h"', "is run-time code"),
    ("drivers/a/a.h", '#include "drivers/a/plan.h"', "is run-time code"),
    ("builtin/runtime.c", '#include "planner/p.h"', "is run-time code"),
    ("builtin/list.h", 'X(d, PLAN, true, "")', "names hspv_d_plan, which no file defines"),
    ("builtin/list.h", "HSPV_SOC(t)", "names hspv_soc_t, which no file defines"),
    ("features/c/plan.c", "const struct hspv_plan_ops hspv_c_plan = {};", "does not name"),
    ("soc/t.c", "const struct hspv_soc hspv_soc_t = {};", "does not name"),
    ("features/d/d.c", "", "names anything in features/d/"),
]


def project(file: str = "base/list.h", line: str = "") -> Files:
    library = GOOD | {file: GOOD.get(file, "") + "\n" + line}
    return {f"libhspv/{path}": text for path, text in library.items()}


def switches(count: int, text: str) -> list[str]:
    """The list of modules has one more."""
    return problems(project() | {f"platform-glue/{index}.c": text for index in range(count)})


def main() -> str | None:
    failures = problems(project())
    failures += switches(5, "HSPV_WITH_C") + switches(6, "/* HSPV_WITH_C */")
    failures += [f"not found: too many files with {text}"
                 for text in ("HSPV_WITH_C", "WITH(C)") if not switches(6, text)]
    failures += [f"not found: {line} in {file}" for file, line, words in MISTAKES
                 if not any(words in problem for problem in problems(project(file, line)))]
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(main())
