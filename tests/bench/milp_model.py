"""The MILP peer's rows and columns: a path model for a fixed order, a flow model for a free one."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from milp_problem import Plan, Problem, Slot

GAP = 1e-6
SLACK = 1.0001  # Keeps the starting solution clear of the bounds derived from its value.
TINY = 1e-6  # Volume bounds are rounded outwards below this, to keep coefficients sane.
SIZES_AT_ONCE = 5  # A link has a case for each subset of this many size factors.

Terms = list[tuple[int, float]]  # (column, coefficient)


@dataclass
class Model:
    """Minimise column 0. A column is (low, high, integer, value in the starting solution)."""

    has_start: bool
    columns: list[tuple[float, float, bool, float]] = field(default_factory=list)
    rows: list[tuple[float, Terms, float]] = field(default_factory=list)
    assign: list[tuple[int, Slot, int]] = field(default_factory=list)  # (processor, slot, column)
    volumes: list[int] = field(default_factory=list)  # The rows on each link, in a free order.
    crossing: list[Terms] = field(default_factory=list)  # The data on each link.

    def column(self, low: float, high: float, start: float = 0, integer: bool = False) -> int:
        self.columns.append((low, high, integer, float(start)))
        return len(self.columns) - 1

    def row(self, low: float, terms: Terms, high: float = math.inf) -> None:
        merged: dict[int, float] = defaultdict(float)
        for j, a in terms:
            merged[j] += a
        self.rows.append((low, [(j, a) for j, a in merged.items() if a], high))

    def start(self, terms: Terms) -> float:
        return sum(a * self.columns[j][3] for j, a in terms)

    def tangents(self, column: int, log: Terms, low: float, high: float) -> None:
        """A volume's logarithm is linear in the binaries, so tangents of exp are valid cuts."""
        ratio = max(low / high, 1e-3)
        for t in (high * ratio ** (step / 6) for step in range(7)):
            if t > 100 * TINY:
                self.row(t * (1 - math.log(t)), [(column, 1), *((j, -t * a) for j, a in log)])

    def plan(self, p: Problem, solution: list[float]) -> Plan:
        used = [(u, slot) for u, slot, x in self.assign if solution[x] > 0.5]
        return [[slot for v, slot in used if v == u] for u in range(p.m)]


def cutoff(p: Problem, start: Plan | None) -> float:
    return (p.value(start) if start else p.ceiling()) * SLACK


def longest_cycle(p: Problem, start: Plan | None) -> float:
    return min(cutoff(p, start), p.max_period * SLACK, p.max_latency * SLACK)


def new_model(p: Problem, start: Plan | None) -> Model:
    model = Model(start is not None)
    model.column(0, cutoff(p, start), p.value(start) if start else 0)
    return model


def add_objective_and_limits(model: Model, p: Problem, work: list[Terms]) -> None:
    sent = [
        [(j, link * a) for j, a in terms]
        for link, terms in zip(p.links, model.crossing, strict=True)
    ]
    latency = [term for terms in work + sent for term in terms]
    if not p.period:
        model.row(0, [(0, -1), *latency], 0)
    if p.max_latency < math.inf:
        model.row(-math.inf, latency, p.max_latency)
    for u in range(p.m):
        cycle = [*sent[u], *work[u], *sent[u + 1]]
        if p.period:
            model.row(-math.inf, [(0, -1), *cycle], 0)
        if p.max_period < math.inf:
            model.row(-math.inf, cycle, p.max_period)
        if p.capacity[u] < math.inf:
            held = [(x, slot.memory) for v, slot, x in model.assign if v == u]
            model.row(-math.inf, held, p.capacity[u])


def fixed_model(p: Problem, start: Plan | None) -> Model:
    """A path through the grid (processor, services done); all volumes are constants."""
    model, used = new_model(p, start), start or [[] for _ in range(p.m)]
    volume = [math.prod(p.sigma[:i]) for i in range(p.n + 1)]
    data = [rows * math.prod(p.size[:i]) for i, rows in enumerate(volume)]
    x = {}
    for u in range(p.m):
        for i, slot in p.alone[u].items():
            x[u, i] = model.column(0, 1, slot in used[u], integer=True)
            model.assign.append((u, slot, x[u, i]))
    done = [sum(map(len, used[:u])) for u in range(p.m)]
    hop = {(u, i): model.column(0, 1, done[u] == i) for u in range(1, p.m) for i in range(p.n + 1)}
    hop[0, 0], hop[p.m, p.n] = model.column(1, 1, 1), model.column(1, 1, 1)
    for u in range(p.m):
        for i in range(p.n + 1):
            arcs = [(x, (u, i - 1), 1), (hop, (u, i), 1), (x, (u, i), -1), (hop, (u + 1, i), -1)]
            model.row(0, [(kind[at], sign) for kind, at, sign in arcs if at in kind], 0)
    for u in range(p.m + 1):
        model.crossing.append([(hop[u, i], v) for i, v in enumerate(data) if (u, i) in hop])
    work = [[(x[u, i], s.cost * volume[i]) for i, s in p.alone[u].items()] for u in range(p.m)]
    add_objective_and_limits(model, p, work)
    return model


def slot_bounds(
    p: Problem, u: int, low: list[float], high: list[float]
) -> tuple[list[float], list[float]]:
    """Bounds on the volume between u's slots: forwards from the link in, then backwards."""

    # Each service counts once, however many slots hold it: at the first, and backwards at the last.
    def extremes(slots: list[Slot]) -> list[tuple[float, float]]:
        seen: set[int] = set()
        products = [(1.0, 1.0)]
        for slot in slots:
            least, most = products[-1]
            for i in set(slot.services) - seen:
                least, most = least * min(p.sigma[i], 1), most * max(p.sigma[i], 1)
            seen.update(slot.services)
            products.append((least, most))
        return products

    lo, hi = [], []
    passed, to_come = extremes(p.slots[u]), extremes(p.slots[u][::-1])[::-1]
    for (fall, rise), (will_fall, will_rise) in zip(passed, to_come, strict=True):
        lo.append(max(p.least, low[u] * fall, low[u + 1] / will_rise))
        hi.append(min(p.most, high[u] * rise, high[u + 1] / will_fall if will_fall else math.inf))
    lo = [b * (1 - 1e-12) if b > TINY else 0 for b in lo]
    return lo, [max(b * (1 + 1e-12), TINY) for b in hi]


def add_precedence(model: Model, p: Problem, holding: list[list[int]]) -> None:
    """Up to every slot of the chain, a service has run no more than one that it follows."""
    for a, b in p.arcs:
        for last in holding[b][:-1] if holding[b][-1] >= holding[a][-1] else holding[b]:
            terms = [(x, sign) for i, sign in ((a, 1.0), (b, -1.0)) for x in holding[i]]
            model.row(0, [(x, sign) for x, sign in terms if x <= last])


def data_on_link(model: Model, p: Problem, u: int, log: int | None, cycle: float) -> Terms:
    """Rows times the size factors of the services before link u, as the hull of all cases."""
    column = model.volumes[u]
    sized = [i for i in range(p.n) if p.size[i] != 1]
    if u in (0, p.m) or not sized or not p.links[u]:
        return [(column, math.prod(p.size) if u else 1)]
    done: dict[int, Terms] = {
        i: [(x, 1) for v, slot, x in model.assign if v < u and i in slot.services] for i in sized
    }
    for first in range(0, len(sized), SIZES_AT_ONCE):
        group, rest = sized[first : first + SIZES_AT_ONCE], sized[first + SIZES_AT_ONCE :]
        low, high, _, now = model.columns[column]
        shrink = math.prod(min(p.size[i], 1) for i in rest)
        most = cycle / (p.links[u] * shrink) if shrink else math.inf
        cases = []
        for subset in range(1 << len(group)):
            inside = {i for k, i in enumerate(group) if subset >> k & 1}
            factor = math.prod(p.size[i] for i in inside)
            holds = all((model.start(done[i]) > 0.5) == (i in inside) for i in group)
            top = min(high, most / factor) if factor else high
            chosen, share = model.column(0, 1, holds), model.column(0, top, now * holds)
            model.row(0, [(chosen, top), (share, -1)])
            model.row(0, [(share, 1), (chosen, -low)])
            cases.append((inside, factor, chosen, share))
        model.row(1, [(chosen, 1) for _, _, chosen, _ in cases], 1)
        model.row(0, [(column, -1), *((share, 1) for *_, share in cases)], 0)
        for i in group:
            model.row(0, [*done[i], *((c, -1) for inside, _, c, _ in cases if i in inside)], 0)
        data, factors = [(share, f) for _, f, _, share in cases], [case[1] for case in cases]
        high = max(min(high * max(factors), most), TINY)
        column = model.column(min(low * min(factors), high), high, model.start(data))
        model.row(0, [(column, -1), *data], 0)
    if log is not None and all(p.size):
        logs = [(log, 1), *((x, math.log(p.size[i])) for i in sized for x, _ in done[i])]
        model.tangents(column, logs, *model.columns[column][:2])
    return [(column, 1)]


def free_model(p: Problem, start: Plan | None, low: list[float], high: list[float]) -> Model:
    """Volume flows past every (processor, rank) slot; a slot in use takes all of it."""
    model, cycle = new_model(p, start), longest_cycle(p, start)
    now, volume, log = 1.0, model.column(1, 1, 1), model.column(0, 0)
    model.volumes.append(volume)
    model.crossing.append([(volume, 1)])
    work: list[Terms] = [[] for _ in range(p.m)]
    holding: list[list[int]] = [[] for _ in range(p.n)]  # The binaries that place each service.
    stride = math.inf if p.period else max(4, p.n // 10)
    has_log = 0 < p.least < p.most
    for u, slots in enumerate(p.slots):
        lo, hi = slot_bounds(p, u, low, high)
        in_use = {slot.members for slot in start[u]} if start else set()
        logs: Terms = []
        for k, slot in enumerate(slots):
            s, c, used = slot.sigma, slot.cost, slot.members in in_use
            x = model.column(0, 1, used, integer=True)
            model.assign.append((u, slot, x))
            for i in slot.services:
                holding[i].append(x)
            # taken = volume * x, with separate bounds for x = 1 and for x = 0.
            top = min(hi[k], hi[k + 1] / s if s else math.inf, cycle / c if c else math.inf)
            taken = model.column(0, top, now * used)
            model.row(0, [(x, top), (taken, -1)])
            model.row(0, [(taken, 1), (x, -max(lo[k], lo[k + 1] / s if s else 0))])
            top, bottom = min(hi[k], hi[k + 1]), max(lo[k], lo[k + 1])
            model.row(-top, [(volume, -1), (taken, 1), (x, -top)])
            model.row(bottom, [(volume, 1), (taken, -1), (x, bottom)])
            now *= s if used else 1
            before, volume = volume, model.column(lo[k + 1], hi[k + 1], now)
            model.row(0, [(before, 1), (taken, s - 1), (volume, -1)], 0)
            work[u].append((taken, c))
            if not has_log:
                continue
            logs.append((x, math.log(s)))
            if len(logs) == stride or k + 1 == len(slots):
                before, log = log, model.column(-math.inf, math.inf, math.log(now))
                model.row(0, [(before, 1), *logs, (log, -1)], 0)
                model.tangents(volume, [(log, 1)], lo[k + 1], hi[k + 1])
                logs = []
        model.volumes.append(volume)
        model.crossing.append(data_on_link(model, p, u + 1, log if has_log else None, cycle))
    for binaries in holding:
        model.row(1, [(x, 1) for x in binaries], 1)
    add_precedence(model, p, holding)
    add_objective_and_limits(model, p, work)
    return model


def capacity_bounds(p: Problem, cycle: float) -> tuple[list[float], list[float]]:
    """Bounds on each link's volume, given that no processor may be busier than `cycle`."""
    narrowest = math.prod(min(size, 1.0) for size in p.size)
    links = [p.links[0], *(link * narrowest for link in p.links[1:])]
    by_rank = [sorted(alone.values(), key=lambda slot: slot.rank) for alone in p.alone]

    def least_output(u: int, volume: float) -> float:
        budget = cycle - links[u] * volume
        for slot in by_rank[u]:
            if slot.sigma >= 1 or budget < 0:
                break
            work = slot.cost * volume
            share = 1.0 if work <= budget else budget / work
            budget -= work
            volume *= 1 - share * (1 - slot.sigma)
        return volume

    final = math.prod(p.sigma)
    low, high = ([1.0, *[bound] * (p.m - 1), final] for bound in (p.least, p.most))
    for u in range(1, p.m):
        low[u] = max(low[u], least_output(u - 1, low[u - 1]) * (1 - GAP))
    for u in range(p.m - 1, 0, -1):
        below = low[u]
        for _ in range(40):
            middle = (below + high[u]) / 2
            if links[u] * middle > cycle or least_output(u, middle) > high[u + 1] * (1 + GAP):
                high[u] = middle
            else:
                below = middle
    return low, high
