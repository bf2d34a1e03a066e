"""Starts the tiers, and runs the query through them under a plan."""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path

# SIMULATED: every tier is a process on this machine. Reviews are written at the edge.
TIER_SPEEDS = {"edge": 1.0, "gateway": 2.0, "cloud": 5.0}
# SIMULATED: bytes a second from each tier to the next.
LINK_BANDWIDTHS = [1_000_000, 400_000]

Plan = dict[str, list[str]]
"""The filters on each tier, in running order."""

Step = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Run:
    latency: float
    """Mean seconds for one batch, alone in the chain."""
    period: float
    """Mean seconds between results, with the chain kept full."""
    alone: list[bytes]
    pipelined: list[bytes]


def _cross_link(bandwidth: float, batch: bytes) -> bytes:
    time.sleep(len(batch) / bandwidth)
    return batch


def _after(previous: "Future[bytes]", step: Step) -> bytes:
    return step(previous.result())


class Chain:
    def __init__(self, tiers: dict[str, HTTPConnection]) -> None:
        self._tiers = tiers

    def call(self, tier: str, service: str, batch: bytes) -> bytes:
        """The rows of `batch` that one service keeps."""
        connection = self._tiers[tier]
        connection.request("POST", f"/{service}", batch)
        response = connection.getresponse()
        if response.status != HTTPStatus.OK:
            raise RuntimeError(f"{service} on {tier} answered {response.status} {response.reason}")
        return response.read()

    def run(self, plan: Plan, batches: list[bytes]) -> Run:
        """Runs the batches twice: one at a time for the latency, then all at once."""
        steps = self._steps(plan)
        alone, latencies = [], []
        for batch in batches:
            started = time.perf_counter()
            for step in steps:
                batch = step(batch)
            latencies.append(time.perf_counter() - started)
            alone.append(batch)

        pipelined, arrivals = [], []
        for result in _pipeline(steps, batches):
            arrivals.append(time.perf_counter())
            pipelined.append(result)
        period = (arrivals[-1] - arrivals[0]) / (len(arrivals) - 1)
        return Run(statistics.mean(latencies), period, alone, pipelined)

    def _visit(self, tier: str, services: list[str], batch: bytes) -> bytes:
        for service in services:
            batch = self.call(tier, service, batch)
        return batch

    def _steps(self, plan: Plan) -> list[Step]:
        """Tier, link, tier, link, tier."""
        visits = [functools.partial(self._visit, tier, plan[tier]) for tier in TIER_SPEEDS]
        steps: list[Step] = [visits[0]]
        for bandwidth, visit in zip(LINK_BANDWIDTHS, visits[1:], strict=True):
            steps += [functools.partial(_cross_link, bandwidth), visit]
        return steps


def _pipeline(steps: list[Step], batches: list[bytes]) -> Iterator[bytes]:
    """Each step takes one batch at a time, while the others work on theirs: placer's `overlap`."""
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(max_workers=1)) for _ in steps]
        futures = [threads[0].submit(steps[0], batch) for batch in batches]
        for thread, step in zip(threads[1:], steps[1:], strict=True):
            futures = [thread.submit(_after, future, step) for future in futures]
        for future in futures:
            yield future.result()


@contextmanager
def start_chain() -> Iterator[Chain]:
    with ExitStack() as stack:
        tiers = {}
        for name, speed in TIER_SPEEDS.items():
            command = [sys.executable, str(Path(__file__).with_name("tier.py")), str(speed)]
            # In a session of its own a tier is spared Ctrl-C; closing its input is what stops it.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
            stack.enter_context(process)
            assert process.stdout is not None
            connection = HTTPConnection("127.0.0.1", int(process.stdout.readline()))
            tiers[name] = stack.enter_context(closing(connection))
        yield Chain(tiers)
