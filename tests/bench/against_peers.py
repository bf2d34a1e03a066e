"""The sections of np_hard.py that compare placer with HiGHS and SCIP."""

import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, groupby, product

from harness import KINDS, PEERS, Answer, Bench, is_proved, outcome
from tables import PROVED, duration, percent, row, table, times, verdict

PROBLEMS = {"latency": "FAC-LAT", "period": "FAC-PER"}
RULES = {
    "none": "",
    "after": "+after",
    "sizes": "+sizes",
    "memory": "+memory",
    "limit": "+limit",
    "all": "+after+sizes+memory+limit",
}
SIZES = ("15x3", "20x4", "25x3", "30x4", "50x8")
AIMS = {"without rules": 1000, "with rules": 100}


@dataclass(frozen=True)
class Race:
    name: str
    objective: str
    rules: str
    ours: Answer
    theirs: list[Answer]
    limit_ms: float

    @property
    def peer_proves(self) -> bool:
        return any(map(is_proved, self.theirs))

    @property
    def peer_ms(self) -> float:
        """The sooner peer's time to a proof, or else the limit."""
        return float(min((a["ms"] for a in self.theirs if is_proved(a)), default=self.limit_ms))

    @property
    def peer_gap(self) -> float:
        return float(min(answer["gap"] for answer in self.theirs))

    @property
    def ratio(self) -> float:
        return float(self.peer_ms / self.ours["ms"])


def entries(bench: Bench) -> Iterator[tuple[str, str, str]]:
    """For each objective, nine plain instances and three for each kind of rule.

    Down that list the five sizes, the four families and the three seeds each come in turn.
    """
    groups = [rules for rules in RULES for _ in range(9 if rules == "none" else 3)]
    turns = zip(cycle(KINDS), cycle(SIZES), cycle(bench.seeds))
    for objective, problem in PROBLEMS.items():
        for rules, (kind, size, seed) in zip(groups, turns, strict=False):
            for name in bench.resolve([f"{problem}/{kind}/{size}/{seed}{RULES[rules]}"]):
                yield name, objective, rules


def both_prove(races: list[Race]) -> list[float]:
    return [race.ratio for race in races if is_proved(race.ours) and race.peer_proves]


def print_groups(races: list[Race]) -> None:
    headings = ("placer proves", "A peer proves", "placer", "Sooner peer", "Sooner by", "At least")
    table("Objective", "Rules", *headings, "Worst gap", "Peers' worst gap", labels=2)
    for labels, members in groupby(races, lambda race: (race.objective, race.rules)):
        group = list(members)
        proofs = sum(is_proved(r.ours) for r in group), sum(r.peer_proves for r in group)
        speeds = [""] * 4
        if both := [race for race in group if is_proved(race.ours) and race.peer_proves]:
            ours = statistics.geometric_mean(race.ours["ms"] for race in both)
            theirs = statistics.geometric_mean(race.peer_ms for race in both)
            speeds = [duration(ours), duration(theirs), times(theirs / ours)]
            speeds.append(times(min(both_prove(group))))
        gaps = max(race.ours["gap"] for race in group), max(race.peer_gap for race in group)
        row(*labels, *(f"{count}/{len(group)}" for count in proofs), *speeds, *map(percent, gaps))


def print_means(races: list[Race]) -> None:
    headings = ("Both prove", "Sooner by", "At least", "Aim", "placer alone", "With those, over")
    table("Instances", *headings)
    for title, aim in AIMS.items():
        group = [race for race in races if (race.rules == "none") == (title == "without rules")]
        if not (ratios := both_prove(group)):
            continue
        mean = statistics.geometric_mean(ratios)
        capped = [race.ratio for race in group if is_proved(race.ours)]
        row(
            f"{len(group)} {title}",
            *(len(ratios), times(mean), times(min(ratios))),
            f"{times(aim)}, {verdict(mean >= aim)}",
            *(len(capped) - len(ratios), times(statistics.geometric_mean(capped))),
        )


def print_exceptions(races: list[Race]) -> None:
    unproved = [race for race in races if not is_proved(race.ours)]
    lists = {
        "Proved by a peer alone": [race for race in unproved if race.peer_proves],
        "Proved by none": [race for race in unproved if not race.peer_proves],
        "Left with a wider gap than a peer's": [
            race for race in unproved if race.ours["gap"] > max(PROVED, race.peer_gap)
        ],
    }
    print()
    for title, found in lists.items():
        names = f" ({', '.join(race.name for race in found)})" if found else ""
        print(f"{title}: {len(found)}{names}.")


def peers(bench: Bench) -> None:
    limit, races = bench.args.seconds * 1000, []
    if bench.args.verbose:
        table("Instance", "placer", *PEERS.values(), "Sooner by")
    for name, objective, rules in entries(bench):
        ours, theirs = bench.steady(name, limit), [bench.peer(name, solver) for solver in PEERS]
        races.append(race := Race(name, objective, rules, ours, theirs, limit))
        if bench.args.verbose:
            sooner = ("" if race.peer_proves else "over ") + times(race.ratio)
            row(name, outcome(ours), *map(outcome, theirs), sooner if is_proved(ours) else "")
    if not races:
        return
    print_groups(races)
    print_means(races)
    print_exceptions(races)
    print(
        f"\nEach solver has {duration(limit)}. Times and ratios are geometric means over the"
        " instances that both placer and a peer prove, against the sooner peer. The last mean adds"
        " those that placer alone proves, as if a peer had proved them at the limit."
    )


def agree(bench: Bench) -> None:
    """Every solver must prove each tiny instance; Bench compares the bounds with the plans."""
    problems = ("FAC-LAT", "FAC-PER", "FPC-LAT", "FPC-PER", "OAC-LAT", "OAC-PER")
    rules = ("+few", "+sizes", "+memory", "+limit", "+few+sizes", "+few+sizes+memory+limit")
    turns = zip(cycle(KINDS), cycle(("6x2", "7x3", "8x4", "9x3", "9x4")))
    names = bench.resolve(
        f"{problem}/{kind}/{size}/{bench.args.seed}{rule}"
        for (problem, rule), (kind, size) in zip(product(problems, rules), turns, strict=False)
    )
    for name in names:
        answers = {"placer": bench.placer(name, time_limit_ms=bench.args.seconds * 1000)}
        answers |= {title: bench.peer(name, solver) for solver, title in PEERS.items()}
        for title, answer in answers.items():
            if not is_proved(answer) or answer["value"] > bench.best[name] * (1 + 2 * PROVED):
                sys.exit(f"{name}: {title} does not prove the optimum of {bench.best[name]}")
    print(f"\nplacer, HiGHS and SCIP prove the same optimum on {len(names)} tiny instances.")
