#!/usr/bin/env python3
"""Shows that the known-solution check can fail.

In a copy of the sources, it makes one rule of each engine prune a little too much, and expects
test_known_solution to stop at an assertion. It exits with 1 if a broken rule goes unnoticed.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = "tests/test_known_solution"

# The engine, its file, the rule, and the broken rule.
BREAKS = (
    (
        "fixed",
        "fixed/greedy.c",
        "bands[u + 1].last = last;",
        "bands[u + 1].last = last - (last > 3);",
    ),
    ("rank", "rank/rank.c", "per_unit * speed);", "per_unit * speed * 0.8);"),
    ("latency", "latency/tightening.c", "= cutoff - bound,", "= (cutoff - bound) / 2,"),
    ("latency with rules", "latency/charges.c", "smaller(time, MOST", "smaller(time * 1.01, MOST"),
    ("latency with rules", "latency/after.c", "[free].low + shifts", "[free].high + shifts"),
    ("period", "period/tree.c", "[i] > -node->excess)", "[i] > -node->excess / 2)"),
    ("period with rules", "period/transfers.c", "cost[i] += amount;", "cost[i] += 2 * amount;"),
    ("period with rules", "period/rows.c", "(is_full ? 1 : exp(width))", "1"),
    ("period with calls", "period/lp.c", "0) - LONG_PRODUCT_ERROR;", "0) + 0.05;"),
    ("period with calls", "period/rows.c", "[i].line.slope;", "[i].line.slope * 1.1;"),
    ("makespan", "makespan/branch.c", "loss > brancher->surplus)", "loss > brancher->surplus / 2)"),
    ("counts", "general/capacity.c", "weights[u] /= sum;", "weights[u] /= sum * 1.05;"),
    ("general", "general/queues.c", "[problem->n] = rest;", "[problem->n] = rest * 1.01;"),
    ("web latency", "general/dear_rows.c", "paid[subset] = least;", "paid[subset] = least * 1.05;"),
    ("general", "general/tables.c", "link.delay + later;", "link.delay + later * 1.01;"),
)


def build(directory):
    subprocess.run(["ninja", "-C", directory, PROGRAM], check=True, stdout=subprocess.DEVNULL)


def complaint(directory, engine):
    """Returns where the check stopped, or None if no assertion failed."""
    settings = {"CK_RUN_CASE": engine, "CK_DEFAULT_TIMEOUT": "300"}
    run = subprocess.run(
        [directory / PROGRAM],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    found = re.search(r"src/solve/.*Assertion .*|.* claimed that no plan is below .*", run.stderr)
    return found and found.group(0)


def main():
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "placer"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
        directory = copy / "build"
        setup = ["meson", "setup", directory, copy, "-Dtests=enabled", "-Doptimization=1"]
        subprocess.run(setup, check=True, stdout=subprocess.DEVNULL)
        for engine, name, rule, broken in BREAKS:
            path = copy / "src/solve" / name
            source = path.read_text()
            if source.count(rule) != 1:
                sys.exit(f"{name} no longer has exactly one `{rule}`")
            path.write_text(source.replace(rule, broken))
            build(directory)
            found = complaint(directory, engine)
            print(f"{name}: {found or 'NOT CAUGHT'}", flush=True)
            missed += not found
            path.write_text(source)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
