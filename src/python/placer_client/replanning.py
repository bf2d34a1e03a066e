"""Keeps a running sample, and asks for a new plan when it drifts from the one planned on."""

import functools
import itertools
import logging
import math
import random
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

from .answers import Result
from .blocking import settle
from .calling import Counters, Outcomes
from .client import Client
from .errors import PlacerError
from .profiling import MOST_ROWS, time_of, with_time
from .samples import passes

LOG = logging.getLogger("placer_client")
CHECKS_PER_SAMPLE = 4
# A share has drifted when it moves by this many standard errors, and a time by this factor.
DRIFT_ERRORS = 3
DRIFT_FACTOR = 1.25
DEADLINE_SECONDS = 10


@dataclass(frozen=True)
class Replan:
    """How a pipeline follows its data.

    A `share` of the rows, drawn at random, goes to every filter even after one has dropped it, and
    is paid for. The last `sample_rows` of those are the running sample. The plan changes only for
    one that is better by the fraction `min_gain`.
    """

    client: Client
    share: float = field(default=0.02, kw_only=True)
    sample_rows: int = field(default=500, kw_only=True)
    min_gain: float = field(default=0.1, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.client, Client):
            raise TypeError("Replan takes a Client, even for arun(): it asks from a thread")
        if not 0 < self.share <= 1:
            raise ValueError(f"share must be above 0 and at most 1, not {self.share!r}")
        if not 1 <= self.sample_rows <= MOST_ROWS:
            raise ValueError(f"sample_rows must be from 1 to {MOST_ROWS}, not {self.sample_rows!r}")
        if not 0 <= self.min_gain < 1:
            raise ValueError(f"min_gain must be from 0 and below 1, not {self.min_gain!r}")


def _shares(instance: Mapping[str, Any], order: Sequence[str]) -> tuple[list[float], int]:
    """What each filter passes, and what is left after each in this order; and the sample's size."""
    columns = {service["name"]: service["passes"] for service in instance["services"]}
    rows = len(columns[order[0]])
    alone = [int(columns[name], 2) for name in order]
    together = itertools.accumulate(alone, int.__and__)
    return [bits.bit_count() / rows for bits in (*alone, *together)], rows


def has_drifted(old: Mapping[str, Any], new: Mapping[str, Any], order: Sequence[str]) -> bool:
    (old_shares, old_rows), (new_shares, new_rows) = _shares(old, order), _shares(new, order)
    for before, now in zip(old_shares, new_shares, strict=True):
        pooled = (before * old_rows + now * new_rows) / (old_rows + new_rows)
        error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / old_rows + 1 / new_rows))
        if abs(now - before) > DRIFT_ERRORS * error:
            return True
    times = zip(map(time_of, old["services"]), map(time_of, new["services"]), strict=True)
    return any(max(pair) > DRIFT_FACTOR * min(pair) for pair in times)


class Replanner:
    def __init__(
        self, settings: Replan, instance: Mapping[str, Any], counters: Mapping[str, Counters]
    ) -> None:
        for service in instance["services"]:
            time = service.get("remote", {}).get("call_time", service.get("work"))
            if "passes" not in service or not isinstance(time, (int, float)):
                raise ValueError("to re-plan, the instance must be one that profile() made")
        self._settings = settings
        self._planned_on = instance
        self._counters = counters
        self._counted = {name: Counters() for name in counters}
        self._sample: dict[str, deque[bool | None]] = {
            name: deque(maxlen=settings.sample_rows) for name in counters
        }
        self._rows_to_check = settings.sample_rows
        self._random = random.Random()
        self._asked: tuple[Mapping[str, Any], Future[Result]] | None = None

    def choose(self, rows: int) -> list[int]:
        return [k for k in range(rows) if self._random.random() < self._settings.share]

    def observe(self, outcomes: Outcomes, order: Sequence[str]) -> None:
        """Adds to the sample. If it has drifted, the daemon is asked from another thread."""
        for name, column in outcomes.items():
            self._sample[name].extend(column)
        self._rows_to_check -= len(outcomes[order[0]])
        if self._rows_to_check > 0 or self._asked:
            return
        self._rows_to_check = math.ceil(self._settings.sample_rows / CHECKS_PER_SAMPLE)
        services = [self._measure(service) for service in self._planned_on["services"]]
        instance: dict[str, Any] = {**self._planned_on, "services": services}
        if not has_drifted(self._planned_on, instance, order):
            return
        processor = instance.get("processors", [{"name": "local"}])[0]["name"]
        request = instance | {
            "current_plan": [{"processor": processor, "services": list(order)}],
            "options": {**instance.get("options", {}), "min_gain": self._settings.min_gain},
        }
        self._asked = instance, Future()
        # Unlike an executor's, this thread does not keep the program from ending.
        solve = functools.partial(self._settings.client.solve, request, deadline=DEADLINE_SECONDS)
        threading.Thread(target=settle, args=(self._asked[1], solve), daemon=True).start()

    def _measure(self, service: Mapping[str, Any]) -> dict[str, Any]:
        """With the sample as it is now, and the mean time since the last check."""
        name = service["name"]
        now, before = self._counters[name], self._counted[name]
        self._counted[name] = replace(now)
        calls = now.calls - before.calls
        seconds = (now.seconds - before.seconds) / calls if calls else time_of(service)
        return with_time(service, seconds) | {"passes": passes(self._sample[name])}

    def answer(self) -> Result | None:
        """The daemon's answer, once, if one with a plan has come. It never waits."""
        if not self._asked or not self._asked[1].done():
            return None
        (instance, future), self._asked = self._asked, None
        try:
            result = future.result()
        except PlacerError as error:
            LOG.warning("keeping the present plan: %s", error)
            return None
        self._planned_on = instance
        if not result.get("placement"):
            LOG.warning("keeping the present plan: %s", result.get("reason") or result["status"])
            return None
        return result
