"""An instance as the MILP peer sees it: for each processor, a list of slots in running order.

Without `after`, a processor runs its services by rising rank, so each service is one slot. With
it, take a best order and two neighbouring runs A and B in it, where B's rank is no higher. If
nothing in B must follow A they can swap at no loss, and otherwise they count as one run. So some
best order consists of such runs by rising rank, and each run that can arise gets a slot too.
"""

import graphlib
import math
from dataclasses import dataclass
from typing import Any

MOST_RUNS = 5000  # On one processor. A dense `after` has exponentially many.
FIELDS = {"objective", "ordering", "services", "processors", "links", "max_period", "max_latency"}
SERVICE_FIELDS = {"name", "selectivity", "work", "costs", "after", "size_factor", "memory"}
PROCESSOR_FIELDS = {"name", "speed", "memory"}


class Unsupported(Exception):
    """The model would not be exact for this instance."""


@dataclass(frozen=True)
class Slot:
    """Services that run back to back. Sets of services are bit masks."""

    services: tuple[int, ...]
    members: int
    needs: int  # The services outside the slot that must run before it.
    cost: float
    sigma: float
    size: float
    memory: float

    @property
    def rank(self) -> float:
        return (self.sigma - 1) / max(self.cost, 1e-300)

    def then(self, other: "Slot") -> "Slot":
        members = self.members | other.members
        return Slot(
            self.services + other.services,
            members,
            (self.needs | other.needs) & ~members,
            self.cost + self.sigma * other.cost,
            self.sigma * other.sigma,
            self.size * other.size,
            self.memory + other.memory,
        )


Plan = list[list[Slot]]  # The slots in use on each processor, in order.


def bits(mask: int) -> list[int]:
    return [i for i in range(mask.bit_length()) if mask >> i & 1]


def refuse_unknown_fields(instance: dict[str, Any]) -> None:
    unknown = set(instance) - FIELDS
    for key, known in (("services", SERVICE_FIELDS), ("processors", PROCESSOR_FIELDS)):
        unknown.update(*(set(entry) - known for entry in instance[key]))
    if unknown:
        raise Unsupported(f"the model has no {', '.join(sorted(unknown))}")
    if instance["objective"] not in ("latency", "period"):
        raise Unsupported(f"the model has no objective {instance['objective']}")
    if any(isinstance(link, dict) for link in instance.get("links", ())):
        raise Unsupported("each link must be a number")


class Problem:
    def __init__(self, instance: dict[str, Any]) -> None:
        refuse_unknown_fields(instance)
        services, processors = instance["services"], instance["processors"]
        self.n, self.m = len(services), len(processors)
        self.period: bool = instance["objective"] == "period"
        self.fixed: bool = instance.get("ordering") == "fixed"
        self.sigma: list[float] = [s["selectivity"] for s in services]
        self.size: list[float] = [s.get("size_factor", 1.0) for s in services]
        self.least = math.prod(min(s, 1.0) for s in self.sigma)
        self.most = math.prod(max(s, 1.0) for s in self.sigma)
        self.links: list[float] = instance.get("links") or [0.0] * (self.m + 1)
        self.capacity: list[float] = [p.get("memory", math.inf) for p in processors]
        self.max_period: float = instance.get("max_period", math.inf)
        self.max_latency: float = instance.get("max_latency", math.inf)
        self.limited = min(self.max_period, self.max_latency, *self.capacity) < math.inf

        index = {s["name"]: i for i, s in enumerate(services)}
        after = {i: {index[name] for name in s.get("after", ())} for i, s in enumerate(services)}
        if self.fixed:
            if any(a >= i for i in after for a in after[i]):
                raise Unsupported("`after` contradicts the fixed order")
            after = {i: {i - 1} if i else set() for i in after}
        self.arcs = [(a, b) for b in after for a in sorted(after[b])]
        self.order = list(graphlib.TopologicalSorter(after).static_order())
        self.ancestors = [0] * self.n
        for i in self.order:
            for a in after[i]:
                self.ancestors[i] |= self.ancestors[a] | 1 << a

        # alone[u] holds the slot of each service that is allowed on u.
        self.alone: list[dict[int, Slot]] = [{} for _ in processors]
        for u, processor in enumerate(processors):
            for i, s in enumerate(services):
                cost = s["costs"][u] if "costs" in s else s["work"] / processor.get("speed", 1)
                if cost is not None and (memory := s.get("memory", 0)) <= self.capacity[u]:
                    figures = cost, self.sigma[i], self.size[i], memory
                    self.alone[u][i] = Slot((i,), 1 << i, self.ancestors[i], *figures)
        self.choices = [[u for u in range(self.m) if i in self.alone[u]] for i in range(self.n)]
        self.slots = [self.list_slots(u) for u in range(self.m)]

    def list_slots(self, u: int) -> list[Slot]:
        slots = list(self.alone[u].values())
        if self.fixed:
            return slots
        related = {i for arc in self.arcs for i in arc}
        by_length: list[list[Slot]] = [[], [slot for slot in slots if slot.services[0] in related]]
        for length in range(2, len(related) + 1):
            cheapest: dict[int, Slot] = {}
            for k in range(1, length):
                for a in by_length[k]:
                    for b in by_length[length - k]:
                        run = self.join(a, b)
                        if run and run.cost <= cheapest.get(run.members, run).cost:
                            cheapest[run.members] = run
            by_length.append([r for r in cheapest.values() if r.memory <= self.capacity[u]])
            slots += by_length[-1]
            if len(slots) > self.n + MOST_RUNS:
                raise Unsupported("`after` is too dense for the model")
        # Of equal ranks the longer run goes first, since its parts may be in the wrong order.
        return sorted(slots, key=lambda slot: (slot.rank, -len(slot.services)))

    def join(self, a: Slot, b: Slot) -> Slot | None:
        """The run of a and then b, if only `after` keeps b from going first."""
        if not b.needs & a.members or (a.members | a.needs) & b.members or a.rank < b.rank:
            return None
        run = a.then(b)
        between = any(self.ancestors[i] & run.members for i in bits(run.needs))
        return None if between else run

    def sequence(self, u: int, members: int) -> list[Slot] | None:
        """Orders a set of services on u, by always taking the first slot that is ready."""
        chosen = []
        for slot in self.slots[u]:
            if slot.members & members == slot.members and not slot.needs & members:
                chosen.append(slot)
                members ^= slot.members
        return None if members else chosen

    def measure(self, plan: Plan) -> tuple[list[float], float]:
        """Each processor's cycle time, and the latency."""
        rows, size, cycles = 1.0, 1.0, []
        latency = received = self.links[0]
        for slots, link in zip(plan, self.links[1:], strict=True):
            work = 0.0
            for slot in slots:
                work += slot.cost * rows
                rows *= slot.sigma
                size *= slot.size
            sent = link * rows * size
            cycles.append(received + work + sent)
            latency += work + sent
            received = sent
        return cycles, latency

    def value(self, plan: Plan) -> float:
        cycles, latency = self.measure(plan)
        return max(cycles) if self.period else latency

    def excess(self, plan: Plan, cycles: list[float], latency: float) -> float:
        """The sum of the fractions by which a plan passes its limits."""
        if not self.limited:
            return 0.0
        uses = [(latency, self.max_latency), *((cycle, self.max_period) for cycle in cycles)]
        for slots, room in zip(plan, self.capacity, strict=True):
            if room < math.inf:
                uses.append((sum(slot.memory for slot in slots), room))
        return sum(use / (room or 1e-9) - 1 for use, room in uses if use > room * (1 + 1e-9))

    def is_valid(self, plan: Plan) -> bool:
        return not self.excess(plan, *self.measure(plan))

    def ceiling(self) -> float:
        """A value that no valid plan is above."""
        work = sum(max(self.alone[u][i].cost for u in us) for i, us in enumerate(self.choices))
        widest = math.prod(max(size, 1.0) for size in self.size)
        latency = min(self.most * (work + widest * sum(self.links)), self.max_latency)
        return min(latency, self.max_period * (1 if self.period else self.m))
