"""Runs filters on one machine, in a plan's order."""

import asyncio
import math
import warnings
from collections import deque
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Generator,
    Iterable,
    Iterator,
    Mapping,
)
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from .answers import Evaluation, Result
from .blocking import BackgroundLoop, OwnLoop, cancel_all
from .calling import Callers
from .filters import Filter, FilterSet, Function, check_rate
from .profiling import limits_of
from .replanning import LOG, Replan, Replanner

Row = TypeVar("Row")
DEFAULT_LIMITS = {"concurrency": 1, "batch_size": 1}


class Pipeline:
    """The filters, with the instance that describes them and the result of solving it.

    To run the order as written, give `result["current"]`, or another evaluation for another order.
    `order` is the plan in use, `result` the answer that it came from, and `counters` what each
    filter has done so far. A pipeline is for one thread at a time.
    """

    def __init__(
        self,
        filters: Iterable[Filter | Function],
        instance: Mapping[str, Any],
        result: Result | Evaluation,
        *,
        replan: Replan | None = None,
    ) -> None:
        self._filters = FilterSet(filters)
        self._callers = Callers(self._filters, instance.get("quotas", {}))
        self.counters = self._callers.counters
        self.order = self._order_of(result)
        self.result: Mapping[str, Any] = result
        self._check_unit(instance, replan)
        self._check_limits(instance)
        for doubt in cast(Result, result).get("warnings", ()):
            warnings.warn(f"placer: {doubt['detail']}", stacklevel=2)
        self._size = math.ceil(instance.get("input_size", 1))
        # A latency is that of a data set alone. Otherwise each remote filter is kept busy.
        remotes = sum(bool(each.remote) for each in self._filters.by_name.values())
        self._in_flight = 1 if instance["objective"] == "latency" else 1 + remotes
        self._replanner = (
            Replanner(replan, instance, self.counters) if replan and self.order else None
        )

    def _check_unit(self, instance: Mapping[str, Any], replan: Replan | None) -> None:
        """Rates are kept by the second, and re-planning writes seconds into the instance."""
        remotes = [each.remote for each in self._filters.by_name.values() if each.remote]
        has_rates = any(remote.max_rate or remote.uses for remote in remotes)
        if (has_rates or replan) and instance.get("time_unit", "s") != "s":
            raise ValueError(
                "to keep rates or to re-plan, the instance must be in seconds: its time_unit must"
                f' be "s", not {instance["time_unit"]!r}'
            )

    def _check_limits(self, instance: Mapping[str, Any]) -> None:
        """The plan was made for the instance's limits, and the run keeps the filters' own."""
        for service in instance.get("services", ()):
            stated = {k: v for k, v in service.get("remote", {}).items() if k != "call_time"}
            if "max_rate" in stated:
                check_rate(f"the instance's max_rate for {service['name']!r}", stated["max_rate"])
            each = self._filters.by_name.get(service["name"])
            if each and DEFAULT_LIMITS | stated != DEFAULT_LIMITS | limits_of(each.remote):
                raise ValueError(
                    f"the instance and the filter give {each.name!r} different remote limits"
                )

    def _order_of(self, result: Mapping[str, Any]) -> tuple[str, ...]:
        if "status" not in result and "placement" not in result:
            raise TypeError('give the result of a solve; that of a job is job["result"]')
        stages = result.get("placement")
        if not stages:
            raise ValueError(f"the result has no plan: {result.get('reason') or result['status']}")
        if len(stages) > 1:
            raise ValueError(f"a pipeline runs on one machine, but the plan has {len(stages)}")
        self._filters.check_order(stages[0]["services"])
        return tuple(stages[0]["services"])

    def run(self, rows: Iterable[Row]) -> Generator[Row, None, None]:
        """The rows that pass every filter, in the order given. It reads a few data sets ahead."""
        running: deque[Future[list[Row]]] = deque()
        with BackgroundLoop() as loop:
            for data_set, error in _split(rows, self._size):
                running.append(loop.start(self._filter(data_set, loop)))
                while running and (error or running[0].done() or len(running) == self._in_flight):
                    yield from loop.wait(running.popleft())
                if error:
                    raise error
            while running:
                yield from loop.wait(running.popleft())

    async def arun(self, rows: Iterable[Row] | AsyncIterable[Row]) -> AsyncGenerator[Row, None]:
        """run(), for a program that has an event loop."""
        started: asyncio.Queue[asyncio.Task[list[Row]] | None] = asyncio.Queue()
        room = asyncio.Semaphore(self._in_flight)

        async def read() -> None:
            try:
                async for data_set, error in _split_async(rows, self._size):
                    await room.acquire()
                    started.put_nowait(asyncio.create_task(self._filter(data_set, OwnLoop())))
                    if error:
                        raise error
            finally:
                started.put_nowait(None)

        reader = asyncio.create_task(read())
        try:
            while task := await started.get():
                for row in await task:
                    yield row
                room.release()
            await reader
        finally:
            await cancel_all([reader])
            await cancel_all(filter(None, [started.get_nowait() for _ in range(started.qsize())]))

    async def _filter(self, rows: list[Row], host: OwnLoop) -> list[Row]:
        if not self._replanner:
            return (await self._callers.apply(self.order, rows, (), host))[0]
        if result := self._replanner.answer():
            order = self._order_of(result)
            if order != self.order:
                LOG.info("new plan: %s", ", ".join(order))
            self.order, self.result = order, result
        kept, outcomes = await self._callers.apply(
            self.order, rows, self._replanner.choose(len(rows)), host
        )
        self._replanner.observe(outcomes, self.order)
        return kept


def _split(rows: Iterable[Row], size: int) -> Iterator[tuple[list[Row], Exception | None]]:
    """Data sets. If the source fails, the last has the rows that it gave before, and its error."""
    data_set: list[Row] = []
    try:
        for row in rows:
            data_set.append(row)
            if len(data_set) == size:
                yield data_set, None
                data_set = []
    except Exception as error:
        yield data_set, error
    else:
        if data_set:
            yield data_set, None


async def _split_async(
    rows: Iterable[Row] | AsyncIterable[Row], size: int
) -> AsyncIterator[tuple[list[Row], Exception | None]]:
    if not isinstance(rows, AsyncIterable):
        for pair in _split(rows, size):
            yield pair
        return
    data_set: list[Row] = []
    try:
        async for row in rows:
            data_set.append(row)
            if len(data_set) == size:
                yield data_set, None
                data_set = []
    except Exception as error:
        yield data_set, error
    else:
        if data_set:
            yield data_set, None
