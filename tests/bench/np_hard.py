#!/usr/bin/env python3
"""Measures the NP-hard solvers, and prints the tables of docs/performance.md.

    agree    placer, HiGHS and SCIP prove the same optimum on tiny instances with rules
    peers    time to proof and final gaps, against HiGHS and SCIP, with rules and without
    rules    gaps with rules, and what a light rule adds to the time
    short    plans and gaps under limits of 10 ms to 1 s, against the best known
    large    1000 services on 32 processors: gap and peak memory
    threads  two threads against one, to the same gap
    repeat   equal work limits and seeds give equal answers
    kernel   cells a second of the lattice's kernels
    chart    draws the gap over time

With no section named, all of them run. Build first, and leave the machine idle.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import gap_chart
from against_peers import agree, peers
from harness import HERE, KINDS, PEERS, Answer, Bench, outcome, output
from tables import PROVED, duration, percent, row, table, verdict
from with_rules import rules

ROOT = HERE.parent.parent
# pyscipopt 6.1 is linked to SCIP 10.0, though its package accepts later ones.
PEER_PACKAGES = ["highspy", "pyscipopt=6.1", "scip=10.0"]
# The worst excess and the worst gap that short solves aim for, by size.
SHORT_AIMS = {"50x8": (0.005, 0.05), "200x16": (0.005, 0.05), "1000x32": (math.inf, 0.05)}
THREADS_LIMIT_MS = 4000
THREADS_AIM = 1.5


def short(bench: Bench) -> None:
    headings = ("Mean excess", "Worst excess", "Worst gap", "Longest solve", "Aim")
    table("Problem", "Size", "Limit", *headings)
    limits = (("20x4", 10), ("50x8", 10), ("100x10", 100), ("200x16", 100))
    rows = [(p, *limit) for p in ("FAC-LAT", "FAN-LAT", "FAC-PER", "FPC-PER") for limit in limits]
    for problem, size, limit in [*rows, ("FAC-PER", "1000x32", 1000)]:
        if not (names := bench.grid([problem], [size])):
            continue
        answers = [bench.placer(name, time_limit_ms=limit) for name in names]
        for name in names:
            bench.placer(name, time_limit_ms=2000)
        excess = [a["value"] / bench.best[name] - 1 for name, a in zip(names, answers, strict=True)]
        gap, longest = (max(answer[key] for answer in answers) for key in ("gap", "ms"))
        shares = map(percent, (statistics.mean(excess), max(excess), gap))
        aim = SHORT_AIMS.get(size)
        met = verdict(max(excess) <= aim[0] and gap < aim[1]) if aim else ""
        row(problem, size, duration(limit), *shares, duration(longest), met)
    print(
        "\nThe aims are an excess of at most 0.5% and a gap under 5% at 50x8 and 200x16, and a gap"
        " under 5% at 1000x32."
    )


def gaps(answer: Answer) -> list[tuple[float, float]]:
    return [(ms, 1 - bound / value) for ms, value, bound in answer["trace"] if value]


def time_to(answer: Answer, target: float) -> float | None:
    return next((ms for ms, gap in gaps(answer) if gap <= max(target, PROVED)), None)


def large(bench: Bench) -> None:
    table("Instance", "Within 1% after", "Proved after", "Peak resident memory")
    for name in bench.grid(["FAC-LAT"], ["1000x32"]):
        answer = bench.placer(name, "--trace", time_limit_ms=10_000)
        reached = time_to(answer, 0.01)
        memory = f"{answer['resident_bytes'] / 1e6:.0f} MB"
        row(name, duration(reached) if reached else "not reached", outcome(answer), memory)


def thread_times(bench: Bench, name: str) -> tuple[float, float | None] | None:
    """When one thread and two reach the gap that one ends with, unless that is too soon to tell."""
    one = bench.placer(name, "--trace", time_limit_ms=THREADS_LIMIT_MS)
    target = gaps(one)[-1][1]
    alone = time_to(one, target) or 0
    if alone < 1000:
        return None
    two = bench.placer(name, "--trace", time_limit_ms=THREADS_LIMIT_MS, threads=2)
    return alone, time_to(two, target)


def threads(bench: Bench) -> None:
    table("Family", "Seeds timed", "Not reached", "One thread", "Two threads", "Sooner by", "Range")
    stems = ["FAN-LAT/mixed/scattered/200x16", "FAC-LAT/weak/tiered/1000x32"]
    stems += ["FAC-LAT/mixed/scattered/1000x32", "FAC-PER/weak/tiered/100x10"]
    stems += [f"FAC-PER/{kind}/200x16" for kind in KINDS[1:]]
    every, slower, missed = [], 0, 0
    for stem in stems:
        if not (names := bench.resolve(f"{stem}/{seed}" for seed in bench.seeds)):
            continue
        timed = [pair for name in names if (pair := thread_times(bench, name))]
        if not timed:
            row(stem, f"0/{len(names)}", *[""] * 5)
            continue
        unreached = sum(paired is None for _, paired in timed)
        pairs = [(alone, paired or 2 * THREADS_LIMIT_MS) for alone, paired in timed]
        ratios = [alone / paired for alone, paired in pairs]
        one, two = map(statistics.geometric_mean, zip(*pairs, strict=True))
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        counts = f"{len(timed)}/{len(names)}", unreached
        row(stem, *counts, duration(one), duration(two), f"{one / two:.2f}×", spread)
        every += ratios
        slower += two > one
        missed += unreached
    if every:
        mean = statistics.geometric_mean(every)
        print(
            f"\nOver {len(every)} instances, two threads are **{mean:.2f}×** sooner in geometric"
            f" mean (aim {THREADS_AIM}×, {verdict(mean >= THREADS_AIM)}). Families that are slower:"
            f" {slower} (aim 0, {verdict(not slower)}). Gaps that two threads do not reach in"
            f" {duration(THREADS_LIMIT_MS)}, counted as twice that time: {missed}."
        )


def repeat(bench: Bench) -> None:
    names = bench.grid(["FAN-LAT", "FAC-PER"], ["50x8", "200x16"])
    alike = 0
    for name in names:
        runs = [
            bench.placer(name, work_limit=30_000_000, seed=7, time_limit_ms=60_000)
            for _ in range(3)
        ]
        alike += len({(r["plan"], r["value"], r["bound"], r["work"]) for r in runs}) == 1
    print(
        f"\nThree runs with one `work_limit` and `seed` gave the same plan, bound and work on"
        f" {alike} of {len(names)} instances."
    )


def kernel(bench: Bench) -> None:
    print("\n" + output(bench.args.build / "tests/bench/bench_kernel"), end="")


def chart(bench: Bench) -> None:
    stems = [f"FAC-{o}/weak/tiered/{s}" for o in ("LAT", "PER") for s in ("50x8", "200x16")]
    panels = []
    for name in bench.select(stems):
        answer = bench.placer(name, "--trace", time_limit_ms=round(bench.args.seconds * 1000))
        # Progress is reported only every few milliseconds, so shorter solves fill in the start.
        early = [bench.placer(name, time_limit_ms=ms) for ms in (0.1, 0.2, 0.4, 0.8, 1.6)]
        curve = [(a["ms"], a["gap"]) for a in early if a["ms"] < answer["trace"][0][0]]
        ends = {title: bench.peer(name, solver) for solver, title in PEERS.items()}
        marks = {title: (end["ms"], end["gap"]) for title, end in ends.items()}
        panels.append(gap_chart.Panel(name, sorted(curve) + gaps(answer), marks))
    if panels:
        bench.args.chart.write_text(gap_chart.draw(panels), encoding="utf-8")
        print(f"\nDrawn in {bench.args.chart}.")


SECTIONS: dict[str, Callable[[Bench], None]] = {
    section.__name__: section
    for section in (agree, peers, rules, short, large, threads, repeat, kernel, chart)
}


def find_peers(args: argparse.Namespace) -> str:
    """A Python that has both peers."""
    prefix = args.build.resolve() / "peers"
    installed = prefix / "bin/python"
    if args.install_peers and not installed.exists():
        if not shutil.which("micromamba"):
            sys.exit("--install-peers needs micromamba on the PATH")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run(create + channel + PEER_PACKAGES, check=True, stdout=sys.stderr)
    python = args.peer_python or str(installed if installed.exists() else sys.executable)
    probe = [python, "-c", "import highspy, pyscipopt"]
    if not shutil.which(python) or subprocess.run(probe, capture_output=True).returncode:
        sys.exit(f"{python} lacks highspy or pyscipopt: use --install-peers or --peer-python")
    return python


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION")
    add("--build", type=Path, default=ROOT / "build", help="the build folder")
    add("--install-peers", action="store_true", help="from conda-forge, into the build folder")
    add(
        "--peer-python",
        default=os.environ.get("PLACER_PEER_PYTHON"),
        help="a Python with highspy and pyscipopt (or set PLACER_PEER_PYTHON)",
    )
    add("--seconds", type=float, default=10, help="each solver's limit against the peers")
    add("--seed", type=int, default=1, help="of the instances; the first, where there are three")
    add("--verbose", action="store_true", help="also list the instances of peers and rules")
    add("--only", default="", help="instances whose name contains this, such as LAT or 50x8")
    add("--chart", type=Path, default=ROOT / "docs/images/gap.svg", help="where to draw it")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    args.sections = args.sections or list(SECTIONS)
    return args


def main() -> None:
    args = parse_arguments()
    if not (args.build / "build.ninja").exists():
        sys.exit(f"{args.build} is not a build folder: run scripts/build first")
    targets = ["placer", "tests/bench/bench_solve", "tests/bench/bench_kernel"]
    subprocess.run(["ninja", "-C", args.build, *targets], check=True, stdout=sys.stderr)
    if {"agree", "peers", "chart"} & set(args.sections):
        args.peer_python = find_peers(args)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        for section in args.sections:
            print(f"\n## {section}", flush=True)
            SECTIONS[section](bench)


if __name__ == "__main__":
    main()
