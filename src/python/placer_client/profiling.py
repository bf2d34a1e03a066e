"""Measures filters on a sample of rows, and writes the instance."""

import asyncio
import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from .calling import Callers, Counters, Outcomes
from .filters import Filter, FilterSet, Function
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
    than `max_calls` remote calls, or spend more than `max_cost`.
    """
    refuse_running_loop("await aprofile(...)")
    return asyncio.run(
        aprofile(
            filters,
            rows,
            objective=objective,
            input_size=input_size,
            quotas=quotas,
            max_calls=max_calls,
            max_cost=max_cost,
        )
    )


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
    if objective not in ("latency", "period", "cost"):  # Known before any money is spent.
        raise ValueError(f'objective is "latency", "period" or "cost", not {objective!r}')
    if not (isinstance(input_size, int) and input_size >= 1):
        raise ValueError(f"input_size must be a whole number from 1, not {input_size!r}")
    known = FilterSet(filters)
    callers = Callers(known, quotas or {})
    outcomes: Outcomes = {name: [] for name in known.order}
    source = itertools.islice(rows, MOST_ROWS)
    count = 0
    # A row that a leader drops costs less than was set aside for it, which pays for further rows.
    while chunk := list(itertools.islice(source, _affordable(known, callers, max_calls, max_cost))):
        _, found = await callers.apply(known.order, chunk, range(len(chunk)))
        for name, column in found.items():
            outcomes[name] += column
        count += len(chunk)
    if count == 0:
        raise ValueError("there is no row to profile, or the budget does not pay for one")
    services = []
    for name, each in known.by_name.items():
        if callers.counters[name].calls == 0:
            warnings.warn(
                f"no row reached {name!r}, so its time is taken as 0: profile more rows",
                stacklevel=2,
            )
        service = _describe(each, known.leaders[name]) | {"passes": passes(outcomes[name])}
        services.append(with_time(service, seconds_per_call(callers.counters[name]) or 0))
    instance = {"objective": objective, "input_size": input_size, "services": services}
    return instance | ({"quotas": dict(quotas)} if quotas else {})


def refuse_running_loop(instead: str) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise RuntimeError(f"an event loop is running here, as in a notebook: use {instead}")


def _affordable(known: FilterSet, callers: Callers, max_calls: float, max_cost: float) -> int:
    """How many more rows the budget pays for, if each goes to every filter."""
    remotes = {name: each.remote for name, each in known.by_name.items() if each.remote}
    calls = sum(callers.counters[name].calls for name in remotes)
    cost = sum(counters.cost for counters in callers.counters.values())
    price = sum(each.price for each in known.by_name.values())

    def is_over(rows: int) -> bool:
        more = sum(math.ceil(rows / (remote.batch_size or 1)) for remote in remotes.values())
        # Ten rows at 0.1 fit a budget of 1, though their sum may round to a little more.
        return calls + more > max_calls or cost + rows * price > max_cost * (1 + 1e-12)

    return bisect.bisect_left(range(1, MOST_ROWS + 1), True, key=is_over)


def _describe(each: Filter, leaders: list[str]) -> dict[str, Any]:
    service: dict[str, Any] = {"name": each.name, "after": leaders, "price": each.price}
    if each.remote:
        limits = {
            "concurrency": each.remote.concurrency,
            "batch_size": each.remote.batch_size,
            "max_rate": each.remote.max_rate,
            "uses": dict(each.remote.uses),
        }
        service["remote"] = {key: value for key, value in limits.items() if value}
    return {key: value for key, value in service.items() if value}


def seconds_per_call(counters: Counters) -> float | None:
    return counters.seconds / counters.calls if counters.calls else None


def time_of(service: Mapping[str, Any]) -> float:
    return float(service["remote"]["call_time"] if "remote" in service else service["work"])


def with_time(service: Mapping[str, Any], seconds: float) -> dict[str, Any]:
    if "remote" in service:
        return {**service, "remote": {**service["remote"], "call_time": seconds}}
    return {**service, "work": seconds}
