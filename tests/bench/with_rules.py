"""The section of np_hard.py that measures what rules cost placer."""

import statistics

from harness import Bench, is_proved, outcome
from tables import PROVED, duration, percent, row, table, times, verdict

PROBLEMS = {"latency": "FAC-LAT", "period": "FAC-PER"}
RULES = ("after", "sizes", "memory", "limit", "after+sizes+memory")
AIMS = {"30x4": (250, PROVED), "50x8": (1000, 0.001), "100x10": (2000, 0.01)}  # (limit in ms, gap)
LIGHT_RULES = {"few": "3 precedences", "loose": "a loose limit"}
MOST_SLOWDOWN = 5
LIGHT_LIMIT_MS = 3000


def names(bench: Bench, problem: str, size: str, rule: str) -> list[str]:
    return bench.resolve(f"{problem}/weak/tiered/{size}/{seed}+{rule}" for seed in bench.seeds)


def gaps_at_limits(bench: Bench) -> None:
    aims = [
        f"{size}: {percent(gap) if gap > PROVED else 'proof'} in {duration(limit)}"
        for size, (limit, gap) in AIMS.items()
    ]
    table("Objective", "Rules", *aims, labels=2)
    met: list[bool] = []
    details: list[tuple[str, str]] = []
    for objective, problem in PROBLEMS.items():
        for rule in RULES:
            cells = []
            for size, (limit, aim) in AIMS.items():
                group = names(bench, problem, size, rule)
                answers = [bench.placer(name, time_limit_ms=limit) for name in group]
                details += zip(group, map(outcome, answers), strict=True)
                reached = [is_proved(answer) or answer["gap"] <= aim for answer in answers]
                met += reached
                worst = max(
                    answers, key=lambda a: (not is_proved(a) and a["gap"], a["ms"]), default=None
                )
                cell = outcome(worst) if worst else ""
                cells.append(cell if all(reached) else f"**{cell}** ({sum(reached)}/{len(group)})")
            if any(cells):
                row(objective, rule, *cells)
    print(
        "\nA cell is the worst of the seeds: the time to a proof, or else the gap left. A miss is"
        f" bold, with how many seeds meet the aim. In all, {sum(met)} of {len(met)} meet it."
    )
    if bench.args.verbose:
        table("Instance", "placer")
        for detail in details:
            row(*detail)


def light_rules(bench: Bench) -> None:
    headings = ("Proved", "Plain", "With the rule", "Slower by", "At most")
    table("Objective", "Size", "Rule", *headings, f"Aim of {times(MOST_SLOWDOWN)}", labels=3)
    for objective, problem in PROBLEMS.items():
        for size in ("30x4", "50x8"):
            for rule, title in LIGHT_RULES.items():
                if not (group := names(bench, problem, size, rule)):
                    continue
                plain = [bench.steady(name.partition("+")[0], LIGHT_LIMIT_MS) for name in group]
                ruled = [bench.steady(name, LIGHT_LIMIT_MS) for name in group]
                worst = max(b["ms"] / a["ms"] for a, b in zip(plain, ruled, strict=True))
                before, after = (
                    statistics.geometric_mean(a["ms"] for a in runs) for runs in (plain, ruled)
                )
                proved = sum(map(is_proved, ruled))
                row(
                    *(objective, size, title, f"{proved}/{len(group)}"),
                    *(duration(before), duration(after), times(after / before), times(worst)),
                    verdict(proved == len(group) and worst <= MOST_SLOWDOWN),
                )
    print(
        "\nTimes are geometric means of the seeds, and the aim is for the worst of them. A solve"
        f" without a proof counts as its limit of {duration(LIGHT_LIMIT_MS)}, which understates it."
    )


def rules(bench: Bench) -> None:
    gaps_at_limits(bench)
    light_rules(bench)
