"""Runs placer and its peers on named instances, and holds every bound against every plan."""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import families
import plan_check
from tables import PROVED, duration, percent

HERE = Path(__file__).resolve().parent
PEERS = {"highs": "HiGHS", "scip": "SCIP"}
KINDS = ("strong/tiered", "weak/tiered", "weak/tied", "mixed/scattered")
LIMIT_WORK = 30_000_000  # For each of the two solves that a limit is derived from.
Answer = dict[str, Any]


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        self.seeds = range(args.seed, args.seed + 3)
        self.best: dict[str, float] = {}  # The least value that any solver has found.
        self.bound: dict[str, tuple[float, str]] = {}  # The highest bound, and who claimed it.
        self.peer_answers: dict[tuple[str, str], Answer] = {}

    def select(self, stems: Iterable[str]) -> list[str]:
        return [f"{stem}/{self.args.seed}" for stem in stems if self.args.only in stem]

    def grid(self, problems: Iterable[str], sizes: Iterable[str]) -> list[str]:
        return self.select(f"{p}/{k}/{s}" for p in problems for s in sizes for k in KINDS)

    def resolve(self, names: Iterable[str]) -> list[str]:
        """Those that --only selects, with a figure in place of a last +limit or +loose."""
        return [self.with_limit(name) for name in names if self.args.only in name]

    def with_limit(self, name: str) -> str:
        """Limits the measure that is not the objective.

        Under the other rules, the best plan found for the objective has some figure in that
        measure, and the best plan found for that measure has a lower one. +limit is halfway between
        them, and +loose is 1% below the first. So the first plan is cut off and the second is not.
        """
        base, _, rule = name.rpartition("+")
        if rule not in ("limit", "loose"):
            return name
        objective = families.make(base)["objective"]
        other = "period" if objective == "latency" else "latency"
        command = [self.args.build / "placer", "solve", self.file(base), "--json"]
        command += ["--work-limit", LIMIT_WORK, "--time-limit-ms", 60_000, "--objective"]
        free, least = (json.loads(output(*command, o))[other] for o in (objective, other))
        least = min(least, free)
        limit = (least + free) / 2 if rule == "limit" else max(least, 0.99 * free)
        unit = 10.0 ** (math.floor(math.log10(limit)) - 4)
        return f"{base}+max_{other}={math.ceil(limit / unit) * unit:.5g}"

    def file(self, name: str) -> Path:
        # bench_solve takes a word with = in it for an option.
        path = self.folder / (name.replace("/", "_").replace("=", "_") + ".json")
        if not path.exists():
            path.write_text(json.dumps(families.make(name)))
        return path

    def note(self, name: str, solver: str, value: float | None, bound: float) -> None:
        best = min(math.inf if value is None else value, self.best.get(name, math.inf))
        bound, solver = max((bound, solver), self.bound.get(name, (0.0, solver)))
        self.best[name], self.bound[name] = best, (bound, solver)
        if bound > best * (1 + 1e-9):
            sys.exit(f"{name}: {solver}'s bound of {bound} is above a plan of {best}")

    def placer(self, name: str, *flags: str, **options: float) -> Answer:
        settings = [f"{key}={value}" for key, value in options.items()]
        program = self.args.build / "tests/bench/bench_solve"
        answer: Answer = json.loads(output(program, *flags, *settings, self.file(name)))
        if answer["status"] == "infeasible":
            sys.exit(f"{name}: placer calls it infeasible")
        if answer["value"] is None:
            answer["gap"] = 1.0
        self.note(name, "placer", answer["value"], answer["bound"] or 0)
        return answer

    def steady(self, name: str, limit_ms: float) -> Answer:
        """One solve, or the median of five if it is short."""
        answer = self.placer(name, time_limit_ms=limit_ms)
        if answer["ms"] < 100:
            answer = self.placer(name, "--repeat", "5", time_limit_ms=limit_ms)
        return answer

    def peer(self, name: str, solver: str) -> Answer:
        key = name, solver
        if key not in self.peer_answers:
            command = [self.args.peer_python, HERE / "milp_peer.py", "--solver", solver]
            text = output(*command, "--time-limit", self.args.seconds, self.file(name))
            answer = self.peer_answers[key] = json.loads(text)
            answer["ms"], answer["gap"] = answer["seconds"] * 1000, 1.0
            if answer["placement"] is not None:
                answer["value"] = checked_value(name, answer)
                answer["gap"] = max(0, 1 - answer["lower_bound"] / answer["value"])
            # A peer's bound holds only to within its tolerances.
            self.note(name, PEERS[solver], answer["value"], answer["lower_bound"] * (1 - PROVED))
        return self.peer_answers[key]


def checked_value(name: str, answer: Answer) -> float:
    plan = f"{name}: {PEERS[answer['solver']]}'s plan"
    try:
        value = plan_check.value(families.make(name), answer["placement"])
    except plan_check.InvalidPlan as error:
        sys.exit(f"{plan} is not valid: {error}")
    if not math.isclose(value, answer["value"], rel_tol=1e-9):
        sys.exit(f"{plan} has the value {value}, not {answer['value']}")
    return value


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_proved(answer: Answer) -> bool:
    return bool(answer["status"] == "optimal")


def outcome(answer: Answer) -> str:
    if answer["value"] is None:
        return "no plan"
    return duration(answer["ms"]) if is_proved(answer) else f"gap {percent(answer['gap'])}"
