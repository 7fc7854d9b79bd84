# SPDX-License-Identifier: BSD-2-Clause
"""Programs written for release 0.1.0 (commit de41859), and in made/ the files that it produced.

They stand for what users already have, so a change that breaks one is mended in the product, never
here. test_released.py runs them, and record.py is how made/ was written. sealed/ has trees
with plans in version 1 of their format, for made-up boards and a made-up key.
"""

from pathlib import Path

HERE = Path(__file__).resolve().parent
MADE = HERE / "made"
