"""Times several ways of getting the same rows."""

import time
from collections.abc import Callable, Mapping


def time_in_turn(
    runs: Mapping[str, Callable[[], object]], rounds: int, expected: object
) -> dict[str, list[float]]:
    """Each run's seconds in each round. They take turns, so that noise falls on all alike."""
    seconds: dict[str, list[float]] = {label: [] for label in runs}
    for _ in range(rounds):
        for label, run in runs.items():
            started = time.perf_counter()
            answer = run()
            seconds[label].append(time.perf_counter() - started)
            if answer != expected:
                raise RuntimeError(f"{label!r} kept the wrong rows")
    return seconds


def spread(values: list[float]) -> str:
    """From the least to the most, as a share of the least."""
    return f"{max(values) / min(values) - 1:.1%}"
