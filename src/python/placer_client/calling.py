"""Calls filters on lists of rows, within their limits, and counts what happens."""

import asyncio
import inspect
import math
import time
from collections.abc import AsyncIterable, Awaitable, Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from .blocking import OwnLoop, cancel_all
from .errors import FilterError
from .filters import Filter, FilterSet, Function, Remote, check_rate

# A timer fires about this late. The next call makes up for it, or a high rate would not be reached.
TIMER_SECONDS = 0.002
# A busy local filter makes it later, by holding the interpreter for 5 ms at a time. Calls that were
# waiting make up for this much. Any more would reach the service as a burst.
BUSY_SECONDS = 0.012

Outcomes = dict[str, list[bool | None]]


@dataclass
class Counters:
    """What one filter has done. `seconds` leaves out the waiting for its limits."""

    rows_in: int = 0
    rows_out: int = 0
    calls: int = 0
    errors: int = 0
    seconds: float = 0
    cost: float = 0
    last_error: Exception | None = None


@dataclass
class _Rate:
    free_at: float = 0


async def _wait_for_turn(rates: Sequence[tuple[_Rate, float]]) -> None:
    """Waits until every rate is free, and then takes each for its interval."""
    arrived = time.monotonic()
    while (early := max((rate.free_at for rate, _ in rates), default=0) - time.monotonic()) > 0:
        await asyncio.sleep(early)
    earliest = max(arrived - TIMER_SECONDS, time.monotonic() - BUSY_SECONDS)
    for rate, interval in rates:
        rate.free_at = max(rate.free_at, earliest) + interval


async def finish_all(coroutines: Iterable[Awaitable[None]]) -> None:
    """Like asyncio.gather, but a failure ends the others."""
    tasks = [asyncio.ensure_future(coroutine) for coroutine in coroutines]
    try:
        await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)


def _call_whole(function: Function, argument: object, is_batch: bool) -> object:
    """On a thread. A generator's work is part of the call. No future can hold StopIteration."""
    try:
        answer = function(argument)
        return list(answer) if is_batch and isinstance(answer, Iterator) else answer
    except StopIteration as error:
        raise RuntimeError("the function raised StopIteration") from error


class _Caller:
    def __init__(self, each: Filter, rates: list[tuple[_Rate, float]]) -> None:
        self.filter = each
        self.counters = Counters()
        self._rates = rates
        self._threads = ThreadPoolExecutor(each.remote.concurrency) if each.remote else None
        self._slots: dict[asyncio.AbstractEventLoop, asyncio.Semaphore] = {}

    async def call(self, rows: Sequence[Any], host: OwnLoop) -> list[bool]:
        remote = self.filter.remote
        outcomes = await (
            self._call_remote(rows, remote) if remote else self._call_local(rows, host)
        )
        self.counters.rows_out += sum(outcomes)
        return outcomes

    def _count(self, rows: int, calls: int, seconds: float) -> None:
        self.counters.rows_in += rows
        self.counters.calls += calls
        self.counters.seconds += seconds
        self.counters.cost += rows * self.filter.price

    def _outcome_of(self, error: Exception, rows: Sequence[Any]) -> bool:
        self.counters.errors += len(rows)
        self.counters.last_error = error
        if self.filter.on_error == "raise":
            raise FilterError(self.filter.name, list(rows), error) from error
        return self.filter.on_error == "keep"

    def _truth(self, outcome: object) -> bool:
        """Refuses what Python would count as true whatever it holds, such as [False] or "no"."""
        if outcome is None or isinstance(outcome, int):  # The checks below are slow.
            return bool(outcome)
        if inspect.iscoroutine(outcome):
            outcome.close()
            raise TypeError(f"{self.filter.name!r} returned a coroutine: define it with async def")
        is_empty = isinstance(outcome, Sized) and len(outcome) == 0
        if isinstance(outcome, (Iterable, AsyncIterable, Awaitable)) and not is_empty:
            raise TypeError(
                f"{self.filter.name!r} returned a {type(outcome).__name__} for one row, not True or"
                " False. If it takes a list of rows, give it remote=Remote(batch_size=...)"
            )
        return bool(outcome)

    async def _call_local(self, rows: Sequence[Any], host: OwnLoop) -> list[bool]:
        function = self.filter.function
        outcomes: list[bool] = []

        def call_for_a_slice() -> None:
            started = time.perf_counter()
            calls = 0
            try:
                for k in range(len(outcomes), len(rows)):
                    calls += 1
                    try:
                        outcome = function(rows[k])
                    except Exception as error:
                        outcome = self._outcome_of(error, [rows[k]])
                    outcomes.append(outcome if type(outcome) is bool else self._truth(outcome))
                    if is_sliced and time.perf_counter() - started > host.slice_seconds:
                        return
            finally:
                self._count(calls, calls, time.perf_counter() - started)

        is_sliced = host.slice_seconds < math.inf
        while len(outcomes) < len(rows):
            await host.call(call_for_a_slice)
        return outcomes

    async def _call_remote(self, rows: Sequence[Any], remote: Remote) -> list[bool]:
        size = remote.batch_size or 1
        starts = iter(range(0, len(rows), size))
        outcomes = [False] * len(rows)
        # Several data sets may be at this filter at once, and share its concurrency.
        loop = asyncio.get_running_loop()
        self._slots = {each: slots for each, slots in self._slots.items() if not each.is_closed()}
        slots = self._slots.setdefault(loop, asyncio.Semaphore(remote.concurrency))

        async def work() -> None:
            for start in starts:
                async with slots:
                    await _wait_for_turn(self._rates)
                    batch = list(rows[start : start + size])
                    outcomes[start : start + size] = await self._call_once(batch, remote)

        await finish_all(work() for _ in range(min(remote.concurrency, len(rows))))
        return outcomes

    async def _call_once(self, batch: list[Any], remote: Remote) -> list[bool]:
        function = self.filter.function
        is_batch = remote.batch_size is not None
        argument = batch.copy() if is_batch else batch[0]
        loop = asyncio.get_running_loop()
        started = time.perf_counter()
        try:
            answer = await (
                function(argument)
                if self.filter.is_async
                else loop.run_in_executor(self._threads, _call_whole, function, argument, is_batch)
            )
        except Exception as error:
            return [self._outcome_of(error, batch)] * len(batch)
        finally:
            self._count(len(batch), 1, time.perf_counter() - started)
        if not is_batch:
            return [self._truth(answer)]
        outcomes = list(answer) if isinstance(answer, Iterable) else None
        if outcomes is None or isinstance(answer, (str, Mapping)) or len(outcomes) != len(batch):
            raise ValueError(
                f"{self.filter.name!r} was given {len(batch)} rows, and must return a list of as"
                " many outcomes"
            )
        return [self._truth(outcome) for outcome in outcomes]


class Callers:
    """All the filters, which share their quotas. For one thread at a time."""

    def __init__(self, filters: FilterSet, quotas: Mapping[str, float]) -> None:
        self._filters = filters
        for quota, allowance in quotas.items():
            check_rate(f"the quota {quota!r}", allowance)
        shared = {name: _Rate() for name in quotas}
        self._callers = {}
        for name, each in filters.by_name.items():
            remote = each.remote or Remote()
            rates = [(_Rate(), 1 / remote.max_rate)] if remote.max_rate else []
            for quota, units in remote.uses.items():
                if quota not in quotas:
                    raise ValueError(f"{name!r} uses {quota!r}: give its allowance in quotas")
                rates.append((shared[quota], units / quotas[quota]))
            self._callers[name] = _Caller(each, rates)
        self.counters = {name: caller.counters for name, caller in self._callers.items()}

    async def apply(
        self, order: Sequence[str], rows: Sequence[Any], sampled: Sequence[int], host: OwnLoop
    ) -> tuple[list[Any], Outcomes]:
        """The rows that pass every filter, and each filter's outcomes for the sampled ones.

        A sampled row goes on after it is dropped, to every filter whose leaders it has passed.
        """
        alive = list(range(len(rows)))
        outcomes: Outcomes = {}
        for name in order:
            leaders = [outcomes[leader] for leader in self._filters.leaders[name]]
            wanted = [k for at, k in enumerate(sampled) if all(each[at] for each in leaders)]
            tried = sorted({*alive, *wanted}) if wanted else alive
            answers = await self._callers[name].call([rows[k] for k in tried], host)
            passed = dict(zip(tried, answers, strict=True))
            alive = [k for k in alive if passed[k]]
            outcomes[name] = [passed.get(k) for k in sampled]
        return [rows[k] for k in alive], outcomes
