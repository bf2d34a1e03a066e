"""The query planner: measures the services, and asks placerd for plans. Copy from this file."""

import time
from typing import Any

from chain import LINK_BANDWIDTHS, TIER_SPEEDS, Chain, Plan
from placer_client import Client, Result
from reviews import QUERY

PROFILED_ON = "gateway"
# The service whose time on each tier tells how fast that tier is.
YARDSTICK = "negative"
YARDSTICK_BATCHES = 3
# A new plan must be this much better to be worth changing to.
MIN_GAIN = 0.1

Instance = dict[str, Any]


def count(chain: Chain, tier: str, service: str, sample: list[bytes]) -> dict[str, Any]:
    """The counters that any real service can report. The time includes the HTTP calls."""
    started = time.perf_counter()
    kept = [chain.call(tier, service, batch) for batch in sample]
    return {
        "time": time.perf_counter() - started,
        "on": tier,
        "rows_in": sum(batch.count(b"\n") for batch in sample),
        "rows_out": sum(batch.count(b"\n") for batch in kept),
        "bytes_in": sum(map(len, sample)),
        "bytes_out": sum(map(len, kept)),
    }


def profile(chain: Chain, sample: list[bytes]) -> Instance:
    """Everything placer needs to know, in seconds, for data sets of one batch."""
    counters = {service: count(chain, PROFILED_ON, service, sample) for service in QUERY}
    seconds = {
        tier: count(chain, tier, YARDSTICK, sample[:YARDSTICK_BATCHES])["time"]
        for tier in TIER_SPEEDS
    }
    rows, size = counters[YARDSTICK]["rows_in"], counters[YARDSTICK]["bytes_in"]
    # placer's unit of data is one row as it enters the chain.
    links = [{"bandwidth": bandwidth / (size / rows)} for bandwidth in LINK_BANDWIDTHS]
    return {
        "services": [{"name": name, "measured": measured} for name, measured in counters.items()],
        "processors": [
            {"name": tier, "speed": max(seconds.values()) / taken}
            for tier, taken in seconds.items()
        ],
        "links": [0, *links, 0],
        "overlap": True,
        "input_size": rows / len(sample),
    }


def ask(client: Client, instance: Instance) -> Result:
    """Submits a job and polls until it has ended."""
    job = client.wait(client.submit(instance)["id"])
    result = job["result"]
    if result is None or not result.get("placement"):
        raise RuntimeError(f"placerd gave no plan: {job['error'] or result}")
    return result


def best_plan(client: Client, measured: Instance, objective: str) -> Result:
    return ask(client, {**measured, "objective": objective})


def as_written(client: Client, measured: Instance, objective: str) -> Result:
    """The query's own order. So that only the order differs, it gets its best placement too."""
    return ask(client, {**measured, "objective": objective, "ordering": "fixed"})


def cheapest_first(client: Client, measured: Instance, objective: str) -> Result:
    services = sorted(measured["services"], key=lambda service: float(service["measured"]["time"]))
    return as_written(client, {**measured, "services": services}, objective)


def replan(client: Client, measured: Instance, objective: str, current: Plan) -> Result:
    """The current plan again, unless the new measurements show a clearly better one."""
    stages = [{"processor": tier, "services": services} for tier, services in current.items()]
    options = {"min_gain": MIN_GAIN}
    return ask(
        client, {**measured, "objective": objective, "current_plan": stages, "options": options}
    )
