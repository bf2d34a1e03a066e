"""Runs filters on one machine, in a plan's order."""

import asyncio
import itertools
import math
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Mapping
from contextlib import aclosing
from typing import Any, TypeVar

from .answers import Result
from .calling import Callers, cancel_all
from .filters import Filter, FilterSet, Function
from .profiling import refuse_running_loop
from .replanning import LOG, Replan, Replanner

Row = TypeVar("Row")


class Pipeline:
    """The filters, with the instance that describes them and the result of solving it.

    `order` is the plan in use, `result` the answer that it came from, and `counters` what each
    filter has done so far. A pipeline is for one thread at a time.
    """

    def __init__(
        self,
        filters: Iterable[Filter | Function],
        instance: Mapping[str, Any],
        result: Result,
        *,
        replan: Replan | None = None,
    ) -> None:
        self._filters = FilterSet(filters)
        self._callers = Callers(self._filters, instance.get("quotas", {}))
        self.counters = self._callers.counters
        self.order = self._order_of(result)
        self.result = result
        self._size = math.ceil(instance.get("input_size", 1))
        # A latency is that of a data set alone. Otherwise each remote filter is kept busy.
        remotes = sum(bool(each.remote) for each in self._filters.by_name.values())
        self._in_flight = 1 if instance["objective"] == "latency" else 1 + remotes
        self._replanner = (
            Replanner(replan, instance, self.counters) if replan and self.order else None
        )

    def _order_of(self, result: Result) -> tuple[str, ...]:
        stages = result.get("placement")
        if not stages:
            raise ValueError(f"the result has no plan: {result.get('reason') or result['status']}")
        if len(stages) > 1:
            raise ValueError(f"a pipeline runs on one machine, but the plan has {len(stages)}")
        self._filters.check_order(stages[0]["services"])
        return tuple(stages[0]["services"])

    def run(self, rows: Iterable[Row]) -> Generator[Row, None, None]:
        """The rows that pass every filter, in the order given. It reads a few data sets ahead."""
        refuse_running_loop("async for row in pipeline.arun(rows)")
        loop = asyncio.new_event_loop()
        data_sets = self._filter_data_sets(rows)
        try:
            while (kept := loop.run_until_complete(anext(data_sets, None))) is not None:
                yield from kept
        finally:
            # After Ctrl-C, the loop still has the tasks that were interrupted.
            if tasks := asyncio.all_tasks(loop):
                loop.run_until_complete(cancel_all(tasks))
            loop.run_until_complete(data_sets.aclose())
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    async def arun(self, rows: Iterable[Row] | AsyncIterable[Row]) -> AsyncGenerator[Row, None]:
        """run(), for a program that has an event loop."""
        async with aclosing(self._filter_data_sets(rows)) as data_sets:
            async for kept in data_sets:
                for row in kept:
                    yield row

    async def _filter_data_sets(
        self, rows: Iterable[Row] | AsyncIterable[Row]
    ) -> AsyncGenerator[list[Row], None]:
        running: deque[asyncio.Task[list[Row]]] = deque()
        try:
            async with aclosing(_split(rows, self._size)) as data_sets:
                async for data_set in data_sets:
                    running.append(asyncio.create_task(self._filter(data_set)))
                    if len(running) == self._in_flight:
                        yield await running.popleft()
            while running:
                yield await running.popleft()
        finally:
            await cancel_all(running)

    async def _filter(self, rows: list[Row]) -> list[Row]:
        if not self._replanner:
            return (await self._callers.apply(self.order, rows, ()))[0]
        if result := self._replanner.answer():
            order = self._order_of(result)
            if order != self.order:
                LOG.info("new plan: %s", ", ".join(order))
            self.order, self.result = order, result
        kept, outcomes = await self._callers.apply(
            self.order, rows, self._replanner.choose(len(rows))
        )
        self._replanner.observe(outcomes, self.order)
        return kept


async def _split(
    rows: Iterable[Row] | AsyncIterable[Row], size: int
) -> AsyncGenerator[list[Row], None]:
    data_set: list[Row] = []
    if isinstance(rows, AsyncIterable):
        async for row in rows:
            data_set.append(row)
            if len(data_set) == size:
                yield data_set
                data_set = []
        if data_set:
            yield data_set
        return
    source = iter(rows)
    while data_set := list(itertools.islice(source, size)):
        yield data_set
