"""Local search for the plan that the MILP peer starts from."""

import math
from bisect import insort
from collections.abc import Callable
from time import monotonic

from milp_problem import Plan, Problem, Slot, bits

Hosts = list[int]  # The processor of each service.

# Rising norms of the cycles approach the period but, unlike it, see every busy processor.
POWERS = (4, 16, 64, 256)
# A broken limit costs little at first, so that the search can pass through such plans.
PENALTIES = (0.5, 2, 16, 1000)


def any_hosts(p: Problem) -> Hosts | None:
    """An assignment that keeps the order of the services, if there is one."""

    def assign(choose: Callable[[int, list[int]], int]) -> Hosts | None:
        host = [0] * p.n
        for i in p.order:
            first = max((host[a] for a in bits(p.ancestors[i])), default=0)
            if not (legal := [u for u in p.choices[i] if u >= first]):
                return None
            host[i] = choose(i, legal)
        return host

    cheapest = None if p.fixed else assign(lambda i, us: min(us, key=lambda u: p.alone[u][i].cost))
    return cheapest or assign(lambda _, us: us[0])


class Search:
    """Moves and swaps services while that helps, and remembers the best valid plan."""

    def __init__(self, p: Problem, host: Hosts, deadline: float) -> None:
        self.p, self.host, self.deadline = p, host.copy(), deadline
        self.earlier = [bits(mask) for mask in p.ancestors]
        self.later = [[j for j in range(p.n) if p.ancestors[j] >> i & 1] for i in range(p.n)]
        self.members = [sum(1 << i for i in range(p.n) if host[i] == u) for u in range(p.m)]
        self.position = [{slot.members: k for k, slot in enumerate(slots)} for slots in p.slots]
        self.plan: Plan = []
        self.best: Plan | None = None
        self.best_value = self.current = math.inf
        self.power, self.penalty = POWERS[0], PENALTIES[0]

    def score(self, plan: Plan) -> float:
        cycles, value = self.p.measure(plan)
        excess, smooth = self.p.excess(plan, cycles, value), value
        if self.p.period:
            value = max(cycles)
            norm = sum((cycle / (value or 1)) ** self.power for cycle in cycles)
            smooth = value * math.pow(norm, 1 / self.power)
        if not excess and value < self.best_value:
            self.best, self.best_value = plan, value
        return math.log(smooth or 1e-300) + self.penalty * excess

    def reorder(self, u: int, members: int, moves: dict[int, int]) -> list[Slot] | None:
        if self.p.arcs:
            return self.p.sequence(u, members)
        slots = [slot for slot in self.plan[u] if slot.members & members]
        for i in (i for i, to in moves.items() if to == u):
            if i not in self.p.alone[u]:
                return None
            insort(slots, self.p.alone[u][i], key=lambda slot: self.position[u][slot.members])
        return slots

    def attempt(self, moves: dict[int, int]) -> bool:
        host, members = self.host, self.members.copy()
        if monotonic() > self.deadline:
            return False
        for i, u in moves.items():
            members[host[i]] ^= 1 << i
            members[u] ^= 1 << i
        plan = self.plan.copy()
        for u in {*moves.values(), *(host[i] for i in moves)}:
            if (slots := self.reorder(u, members[u], moves)) is None:
                return False
            plan[u] = slots
        if (reached := self.score(plan)) >= self.current:
            return False
        self.plan, self.members, self.current = plan, members, reached
        for i, u in moves.items():
            host[i] = u
        return True

    def move(self, i: int, u: int) -> bool:
        """Takes along the services that `after` would leave on the wrong side."""
        host = self.host
        if host[i] == u:
            return False
        along = [j for j in self.earlier[i] if host[j] > u]
        along += [j for j in self.later[i] if host[j] < u]
        return self.attempt(dict.fromkeys([i, *along], u))

    def swap(self, i: int, j: int) -> bool:
        host = self.host
        if host[i] == host[j]:
            return False
        if host[i] > host[j]:
            i, j = j, i
        if any(k == j or host[k] < host[j] for k in self.later[i]):
            return False
        if any(host[k] > host[i] for k in self.earlier[j]):
            return False
        return self.attempt({i: host[j], j: host[i]})

    def run(self) -> Plan | None:
        p = self.p
        for u, members in enumerate(self.members):
            if (slots := p.sequence(u, members)) is None:
                return None
            self.plan.append(slots)
        rounds = len(POWERS) if p.period or p.limited else 1
        for k in range(rounds):
            self.power, self.penalty = POWERS[k], PENALTIES[k]
            self.current = self.score(self.plan)
            while monotonic() < self.deadline and (
                sum(self.move(i, u) for i in range(p.n) for u in p.choices[i])
                or sum(self.swap(i, j) for i in range(p.n) for j in range(i))
            ):
                pass
        return self.best
