"""Measures filters on a sample of rows, and writes the instance."""

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, Literal

from .blocking import BackgroundLoop, OwnLoop
from .calling import Callers, Counters, Outcomes
from .errors import FilterError
from .filters import Filter, FilterSet, Function, Remote
from .samples import passes

MOST_ROWS = 1_000_000  # The daemon's limit.


def profile(
    filters: Iterable[Filter | Function],
    rows: Iterable[Any],
    *,
    objective: Literal["latency", "period", "cost"] = "latency",
    input_size: int = 1000,
    quotas: Mapping[str, float] | None = None,
    max_calls: float = math.inf,
    max_cost: float = math.inf,
) -> dict[str, Any]:
    """Runs every filter on the rows, which should be drawn at random, and returns an instance.

    Its times are seconds. `input_size` is how many rows a pipeline will take through together, and
    `quotas` gives the units that each allows a second. The profile stops before it could make more
    than `max_calls` remote calls, or spend more than `max_cost`. The instance's `current_plan` is
    the order as written.
    """
    profiler = _Profiler(filters, objective, input_size, quotas or {}, max_calls, max_cost)
    with BackgroundLoop() as loop:
        for chunk in profiler.chunks(rows):
            loop.wait(loop.start(profiler.measure(chunk, loop)))
    return profiler.finish()


async def aprofile(
    filters: Iterable[Filter | Function],
    rows: Iterable[Any],
    *,
    objective: Literal["latency", "period", "cost"] = "latency",
    input_size: int = 1000,
    quotas: Mapping[str, float] | None = None,
    max_calls: float = math.inf,
    max_cost: float = math.inf,
) -> dict[str, Any]:
    """profile(), for a program that has an event loop."""
    profiler = _Profiler(filters, objective, input_size, quotas or {}, max_calls, max_cost)
    for chunk in profiler.chunks(rows):
        await profiler.measure(chunk, OwnLoop())
    return profiler.finish()


class _Profiler:
    def __init__(
        self,
        filters: Iterable[Filter | Function],
        objective: str,
        input_size: int,
        quotas: Mapping[str, float],
        max_calls: float,
        max_cost: float,
    ) -> None:
        if objective not in ("latency", "period", "cost"):  # Known before any money is spent.
            raise ValueError(f'objective is "latency", "period" or "cost", not {objective!r}')
        if not (isinstance(input_size, int) and input_size >= 1):
            raise ValueError(f"input_size must be a whole number from 1, not {input_size!r}")
        self._fields: dict[str, Any] = {"objective": objective, "time_unit": "s"}
        self._fields["input_size"] = input_size
        self._fields |= {"quotas": dict(quotas)} if quotas else {}
        self._filters = FilterSet(filters)
        self._remotes = {n: each.remote for n, each in self._filters.by_name.items() if each.remote}
        self._callers = Callers(self._filters, quotas)
        self._max_calls, self._max_cost = max_calls, max_cost
        self._outcomes: Outcomes = {name: [] for name in self._filters.order}
        self._count = 0

    def chunks(self, rows: Iterable[Any]) -> Iterator[list[Any]]:
        """They start at one batch and double, so a faulty filter shows before much is spent."""
        source = itertools.islice(rows, MOST_ROWS)
        first = max((remote.batch_size or 1 for remote in self._remotes.values()), default=1)
        while chunk := list(itertools.islice(source, self._affordable(max(first, self._count)))):
            yield chunk

    def _affordable(self, most: int) -> int:
        """How many more rows the budget pays for, if each goes to every filter."""
        counters = self._callers.counters
        calls = sum(counters[name].calls for name in self._remotes)
        cost = sum(each.cost for each in counters.values())
        price = sum(each.price for each in self._filters.by_name.values())

        def is_over(rows: int) -> bool:
            more = sum(math.ceil(rows / (each.batch_size or 1)) for each in self._remotes.values())
            # Ten rows at 0.1 fit a budget of 1, though their sum may round to a little more.
            is_dear = cost + rows * price > self._max_cost * (1 + 1e-12)
            return is_dear or calls + more > self._max_calls

        return bisect.bisect_left(range(1, most + 1), True, key=is_over)

    async def measure(self, chunk: list[Any], host: OwnLoop) -> None:
        try:
            _, found = await self._callers.apply(
                self._filters.order, chunk, range(len(chunk)), host
            )
        except FilterError as error:
            error.instance = self._instance() if self._count else None
            raise
        for name, column in found.items():
            self._outcomes[name] += column
        self._count += len(chunk)

    def _instance(self) -> dict[str, Any]:
        services = []
        for name, each in self._filters.by_name.items():
            counters = self._callers.counters[name]
            service = _describe(each, self._filters.leaders[name])
            service["passes"] = passes(self._outcomes[name])
            services.append(with_time(service, counters.seconds / max(counters.calls, 1)))
        # With the written order as the current plan, a result says what it gains over that.
        written = {"processor": "local", "services": list(self._filters.order)}
        return self._fields | {"services": services, "current_plan": [written]}

    def finish(self) -> dict[str, Any]:
        if self._count == 0:
            raise ValueError("there is no row to profile, or the budget does not pay for one")
        for name, counters in self._callers.counters.items():
            if doubt := _doubt(name, counters):
                warnings.warn(doubt, stacklevel=3)
        return self._instance()


def _doubt(name: str, counters: Counters) -> str | None:
    if counters.calls == 0:
        return f"no row reached {name!r}, so its time is taken as 0: profile more rows"
    if counters.errors:
        share = f"{counters.errors} of {counters.rows_in} rows"
        return f"{name!r} raised on {share}, the last time {counters.last_error!r}"
    if counters.rows_out == 0:
        return f"{name!r} kept none of {counters.rows_in} rows: does it return its answer?"
    return None


def limits_of(remote: Remote | None) -> dict[str, Any]:
    """As an instance states them, but for the call's time."""
    limits = asdict(remote) if remote else {}
    return {key: value for key, value in limits.items() if value}


def _describe(each: Filter, leaders: list[str]) -> dict[str, Any]:
    service: dict[str, Any] = {"name": each.name, "after": leaders, "price": each.price}
    if each.remote:
        service["remote"] = limits_of(each.remote)
    return {key: value for key, value in service.items() if value}


def time_of(service: Mapping[str, Any]) -> float:
    return float(service["remote"]["call_time"] if "remote" in service else service["work"])


def with_time(service: Mapping[str, Any], seconds: float) -> dict[str, Any]:
    if "remote" in service:
        return {**service, "remote": {**service["remote"], "call_time": seconds}}
    return {**service, "work": seconds}
