#!/usr/bin/env python3
"""Looks for small instances that are slow to prove.

    small.py build/tests/bench/bench_solve [--count N] [--first-seed S] [--keep FOLDER]
             [--check build/tests/bench/bench_subsets]

Each has 5 to 12 services on 2 to 6 processors, with figures that make plans hard to tell apart.
Half of them have up to three further fields. It exits with 2 if a proof takes over 20 ms.
--check holds each answer against a program over subsets, and exits with 1 if one differs.
That takes a minute or two for each thousand.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import compare
import families
import fields
from solving import solve

TARGET_MS = 20
LIMIT_MS = 300
MARGIN = 1e-8  # A limit has a slack of 1e-9.
Draw = Callable[[random.Random], float]

SELECTIVITIES: dict[str, Draw] = {
    "one": lambda r: 1,
    "near 1": lambda r: 1 + r.uniform(-0.01, 0.003),
    "weak": lambda r: r.uniform(0.8, 1),
    "strong": lambda r: r.uniform(0.05, 0.95),
    "far apart": lambda r: math.exp(r.uniform(-6, 4)),
    "two kinds": lambda r: r.choice((0.5, 2)) * r.uniform(0.99, 1.01),
}
COSTS: dict[str, Draw] = {
    "near equal": lambda r: r.uniform(99, 101),
    "spread": lambda r: r.uniform(1, 100),
    "far apart": lambda r: math.exp(r.uniform(0, 9)),
}
CHANGES = (fields.sample, fields.remote, fields.prices, fields.replicas)


def plain_instance(r: random.Random) -> families.Instance:
    n, m = r.choice((5, 8, 10, 11, 12, 12)), r.randint(2, 6)
    selectivity, cost = r.choice(list(SELECTIVITIES.values())), r.choice(list(COSTS.values()))
    services = [{"name": f"s{i}", "selectivity": selectivity(r)} for i in range(n)]
    processors: list[families.Instance] = [{"name": f"p{u}"} for u in range(m)]
    kind = r.choice(("identical", "speeds", "table"))
    for service in services:
        service |= {"costs": [cost(r) for _ in range(m)]} if kind == "table" else {"work": cost(r)}
    for processor in processors:
        processor |= {"speed": r.uniform(1, 4)} if kind == "speeds" else {}
    scale = r.choice((0, 1, 20))
    return {
        "objective": r.choice(("latency", "period", "period")),
        "services": services,
        "processors": processors,
        "links": [scale * r.uniform(0.2, 2) for _ in range(m + 1)],
    }


def make(seed: int) -> tuple[str, families.Instance]:
    r = random.Random(seed)
    instance = plain_instance(r)
    if r.random() < 0.5:
        return "none", instance
    rules = r.sample(compare.RULES, r.randint(0, 2))
    for rule in rules:
        instance = compare.add_rule(instance, rule, r)
    if rules and r.random() < 0.5:
        return "rules", instance
    change = r.choice(CHANGES)
    change(r, instance)
    return change.__name__, instance


def agrees_with_subsets(program: str, instance: families.Instance, answer: dict[str, Any]) -> bool:
    """There must be a plan as good as the answer's, and none below its bound."""

    def has_plan_within(value: float) -> bool:
        text = json.dumps(instance).encode()
        return bool(json.loads(subprocess.check_output([program, repr(value)], input=text)))

    if answer["value"] is not None and not has_plan_within(answer["value"]):
        return False
    bound = math.inf if answer["status"] == "infeasible" else answer["bound"]
    return not bound or not has_plan_within(bound * (1 - MARGIN))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("program")
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the slow instances")
    parser.add_argument("--check", help="the program over subsets")
    args = parser.parse_args()
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for seed in range(args.first_seed, args.first_seed + args.count):
        further, instance = make(seed)
        answer = solve(args.program, instance, LIMIT_MS)
        if args.check and not agrees_with_subsets(args.check, instance, answer):
            sys.exit(f"seed {seed}: the program over subsets contradicts {answer}")
        ms = answer["ms"] if compare.is_proved(answer) else math.inf
        times[further, instance["objective"]].append(ms)
        if ms > TARGET_MS and args.keep:
            (args.keep / f"{seed}.json").write_text(json.dumps(instance))
    print(f"| Further fields | Objective | Instances | Median | Over {TARGET_MS} ms | Longest |")
    print("|---|---|--:|--:|--:|--:|")
    for (further, objective), all_ms in sorted(times.items()):
        longest = f"{max(all_ms):.1f} ms" if max(all_ms) < math.inf else f"over {LIMIT_MS} ms"
        cells = [further, objective, len(all_ms), f"{statistics.median(all_ms):.2f} ms"]
        cells += [sum(ms > TARGET_MS for ms in all_ms), longest]
        print("| " + " | ".join(map(str, cells)) + " |")
    sys.exit(2 if any(max(all_ms) > TARGET_MS for all_ms in times.values()) else 0)


if __name__ == "__main__":
    main()
