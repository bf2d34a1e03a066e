#!/usr/bin/env python3
"""Measures the NP-hard solvers, and prints the tables of docs/performance.md.

    peers    time to proof and final gaps, against HiGHS and SCIP (about 7 minutes)
    short    plans under limits of 10 ms and 100 ms, against the best known
    large    1000 services on 32 processors: gap and peak memory
    threads  two threads against one, to the same gap
    repeat   equal work limits and seeds give equal answers
    kernel   cells a second of the lattice's kernels
    chart    draws the gap over time

With no section named, all of them run. Build first, and leave the machine idle.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import families
import gap_chart

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PEERS = {"highs": "HiGHS", "scip": "SCIP"}
# pyscipopt 6.1 is linked to SCIP 10.0, though its package accepts later ones.
PEER_PACKAGES = ["highspy", "pyscipopt=6.1", "scip=10.0"]
KINDS = ("strong/tiered", "weak/tiered", "weak/tied", "mixed/scattered")
PROVED = 1e-6
Answer = dict[str, Any]


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        self.best: dict[str, float] = {}  # The least value that any solver has found.
        self.bound: dict[str, float] = {}  # The highest bound that placer has claimed.
        self.peer_answers: dict[tuple[str, str], Answer] = {}

    def select(self, stems: Iterable[str]) -> list[str]:
        return [f"{stem}/{self.args.seed}" for stem in stems if self.args.only in stem]

    def grid(self, problems: Iterable[str], sizes: Iterable[str]) -> list[str]:
        return self.select(f"{p}/{k}/{s}" for p in problems for s in sizes for k in KINDS)

    def file(self, name: str) -> Path:
        path = self.folder / (name.replace("/", "_") + ".json")
        if not path.exists():
            path.write_text(json.dumps(families.make(name)))
        return path

    def note(self, name: str, value: float, bound: float = 0) -> None:
        self.best[name] = min(value, self.best.get(name, value))
        self.bound[name] = max(bound, self.bound.get(name, bound))
        if self.bound[name] > self.best[name] * (1 + 1e-9):
            sys.exit(f"{name}: the bound {self.bound[name]} is above a plan of {self.best[name]}")

    def placer(self, name: str, *flags: str, **options: float) -> Answer:
        settings = [f"{key}={value}" for key, value in options.items()]
        program = self.args.build / "tests/bench/bench_solve"
        answer: Answer = json.loads(output(program, *flags, *settings, self.file(name)))
        self.note(name, answer["value"], answer["bound"])
        return answer

    def peer(self, name: str, solver: str) -> Answer:
        if (name, solver) not in self.peer_answers:
            command = [self.args.peer_python, HERE / "milp_peer.py", "--solver", solver]
            answer = json.loads(
                output(*command, "--time-limit", self.args.seconds, self.file(name))
            )
            answer["ms"] = answer["seconds"] * 1000
            answer["gap"] = max(0, 1 - answer["lower_bound"] / answer["value"])
            self.note(name, answer["value"])
            self.peer_answers[name, solver] = answer
        return self.peer_answers[name, solver]


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---|" + "--:|" * (len(headings) - 1))


def figure(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def duration(ms: float) -> str:
    return f"{figure(ms / 1000)} s" if ms >= 999.5 else f"{figure(ms)} ms"


def percent(fraction: float) -> str:
    return f"{figure(100 * fraction)}%" if fraction > PROVED else "0"


def is_proved(answer: Answer) -> bool:
    return bool(answer["status"] == "optimal")


def outcome(answer: Answer) -> str:
    return duration(answer["ms"]) if is_proved(answer) else f"gap {percent(answer['gap'])}"


def compare(bench: Bench, names: list[str]) -> None:
    table("Instance", "placer", *PEERS.values(), "Sooner by")
    ratios, unmatched, wider = [], 0, 0
    for name in names:
        limit = round(bench.args.seconds * 1000)
        ours = bench.placer(name, time_limit_ms=limit)
        if ours["ms"] < 100:
            ours = bench.placer(name, "--repeat", "5", time_limit_ms=limit)
        theirs = [bench.peer(name, solver) for solver in PEERS]
        proofs = [answer["ms"] for answer in theirs if is_proved(answer)]
        sooner = ""
        if proofs and is_proved(ours):
            ratios.append(min(proofs) / ours["ms"])
            sooner = f"{figure(ratios[-1])}×"
        unmatched += bool(proofs) and not is_proved(ours)
        wider += ours["gap"] > max(PROVED, min(answer["gap"] for answer in theirs))
        row(name, outcome(ours), *map(outcome, theirs), sooner)
    if ratios:
        print(
            f"\nOver the {len(ratios)} instances that both placer and a peer prove, placer is"
            f" **{figure(statistics.geometric_mean(ratios))}×** sooner in geometric mean, and"
            f" {figure(min(ratios))}× at least."
        )
    print(f"Proved by a peer alone: {unmatched}. Left with a wider gap than a peer's: {wider}.")


def peers(bench: Bench) -> None:
    sizes = ("20x4", "50x8", "200x16")
    period = bench.grid(["FPC-PER"], sizes[:1]) + bench.grid(["FAC-PER"], sizes)
    for names in (bench.grid(["FAC-LAT"], sizes), period):
        if names:
            compare(bench, names)


def short(bench: Bench) -> None:
    table("Problem", "Size", "Limit", "Mean excess", "Worst excess", "Worst gap", "Longest solve")
    for problem in ("FAC-LAT", "FAN-LAT", "FAC-PER", "FPC-PER"):
        for size, limit in (("20x4", 10), ("50x8", 10), ("100x10", 100), ("200x16", 100)):
            if not (names := bench.grid([problem], [size])):
                continue
            answers = [bench.placer(name, time_limit_ms=limit) for name in names]
            for name in names:
                bench.placer(name, time_limit_ms=2000)
            excess = [
                a["value"] / bench.best[name] - 1 for name, a in zip(names, answers, strict=True)
            ]
            gap, longest = (max(answer[key] for answer in answers) for key in ("gap", "ms"))
            shares = map(percent, (statistics.mean(excess), max(excess), gap))
            row(problem, size, duration(limit), *shares, duration(longest))


def gaps(answer: Answer) -> list[tuple[float, float]]:
    return [(ms, 1 - bound / value) for ms, value, bound in answer["trace"] if value]


def time_to(answer: Answer, target: float) -> float | None:
    return next((ms for ms, gap in gaps(answer) if gap <= max(target, PROVED)), None)


def large(bench: Bench) -> None:
    table("Instance", "Within 1% after", "Outcome in 10 s", "Peak resident memory")
    for name in bench.grid(["FAC-LAT"], ["1000x32"]):
        answer = bench.placer(name, "--trace", time_limit_ms=10_000)
        reached = time_to(answer, 0.01)
        memory = f"{answer['resident_bytes'] / 1e6:.0f} MB"
        row(name, duration(reached) if reached else "not reached", outcome(answer), memory)


def threads(bench: Bench) -> None:
    table("Instance", "Gap", "One thread", "Two threads", "Sooner by")
    latency = ["FAN-LAT/mixed/scattered/150x12", "FAN-LAT/mixed/scattered/200x16"]
    latency += ["FAC-LAT/weak/tiered/1000x32", "FAC-LAT/mixed/scattered/1000x32"]
    period = [f"FAC-PER/{kind}/{size}" for size in ("100x10", "200x16") for kind in KINDS[1:]]
    for name in bench.select(latency + period):
        one = bench.placer(name, "--trace", time_limit_ms=4000)
        target = gaps(one)[-1][1]
        alone = time_to(one, target) or 0
        if alone < 1000:
            continue
        paired = time_to(bench.placer(name, "--trace", time_limit_ms=4000, threads=2), target)
        ending = (duration(paired), f"{alone / paired:.2f}×") if paired else ("not reached", "")
        row(name, percent(target), duration(alone), *ending)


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
    section.__name__: section for section in (peers, short, large, threads, repeat, kernel, chart)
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
    add("--seed", type=int, default=1, help="of the instances")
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
    targets = ["tests/bench/bench_solve", "tests/bench/bench_kernel"]
    subprocess.run(["ninja", "-C", args.build, *targets], check=True, stdout=sys.stderr)
    if {"peers", "chart"} & set(args.sections):
        args.peer_python = find_peers(args)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        for section in args.sections:
            print(f"\n## {section}", flush=True)
            SECTIONS[section](bench)


if __name__ == "__main__":
    main()
