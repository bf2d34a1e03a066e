"""The orders that are compared, each with what the model predicts for it."""

import math
from typing import Any

from placer_client import Client, Evaluation

Instance = dict[str, Any]


def _alone(client: Client, instance: Instance, service: dict[str, Any]) -> tuple[float, float]:
    """What it takes of the objective, with its rate limit, and then of time, to break ties."""
    plan = [{"processor": "local", "services": [service["name"]]}]
    figures: Any = client.evaluate(instance | {"services": [service], "current_plan": plan})
    return figures[instance["objective"]], figures["latency"]


def predict(client: Client, instance: Instance) -> dict[str, Evaluation]:
    services = {service["name"]: service for service in instance["services"]}
    costs = {name: _alone(client, instance, service) for name, service in services.items()}

    def rank(name: str) -> list[float]:
        """The textbook's rule, which is the best if the filters are independent."""
        dropped = services[name]["passes"].count("0") / len(services[name]["passes"])
        return [cost / dropped if dropped else math.inf for cost in costs[name]]

    orders = {
        "as written": list(services),
        "cheapest first": sorted(services, key=costs.__getitem__),
        "rank order": sorted(services, key=rank),
        "placer": best_order(client, instance),
    }
    plans = {label: [{"processor": "local", "services": order}] for label, order in orders.items()}
    return {
        label: client.evaluate(instance | {"current_plan": plan}) for label, plan in plans.items()
    }


def best_order(client: Client, instance: Instance) -> list[str]:
    placement = client.solve(instance)["placement"]
    assert placement  # These instances have no limit that a plan could break.
    return placement[0]["services"]
