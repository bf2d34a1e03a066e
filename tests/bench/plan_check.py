"""Measures a plan and checks its rules, straight from the instance and apart from any solver."""

import math

from families import Instance

LEEWAY = 1 + 1e-9  # What placer allows on a limit.


class InvalidPlan(Exception):
    pass


def check_order(instance: Instance, order: list[str]) -> None:
    names = [service["name"] for service in instance["services"]]
    if sorted(order) != sorted(names):
        raise InvalidPlan("it does not run every service once")
    if instance.get("ordering") == "fixed" and order != names:
        raise InvalidPlan("it changes the fixed order")
    for service in instance["services"]:
        for earlier in service.get("after", ()):
            if order.index(earlier) > order.index(service["name"]):
                raise InvalidPlan(f"{service['name']} runs before {earlier}")


def value(instance: Instance, placement: list[list[str]]) -> float:
    """The objective's value. Raises InvalidPlan if the plan breaks a rule."""
    check_order(instance, [name for names in placement for name in names])
    services = {service["name"]: service for service in instance["services"]}
    links = instance.get("links") or [0] * (len(placement) + 1)
    rows, data, computes, transfers = 1.0, 1.0, [], [links[0]]
    for u, (processor, names) in enumerate(zip(instance["processors"], placement, strict=True)):
        hosted, compute = [services[name] for name in names], 0.0
        if sum(s.get("memory", 0) for s in hosted) > processor.get("memory", math.inf) * LEEWAY:
            raise InvalidPlan(f"{processor['name']} lacks the memory")
        for s in hosted:
            cost = s["costs"][u] if "costs" in s else s["work"] / processor.get("speed", 1)
            if cost is None:
                raise InvalidPlan(f"{s['name']} may not run on {processor['name']}")
            compute += rows * cost
            rows *= s["selectivity"]
            data *= s["selectivity"] * s.get("size_factor", 1)
        computes.append(compute)
        transfers.append(data * links[u + 1])
    measures: dict[str, float] = {
        "latency": sum(computes) + sum(transfers),
        "period": max(transfers[u] + time + transfers[u + 1] for u, time in enumerate(computes)),
    }
    for measure, reached in measures.items():
        if reached > instance.get(f"max_{measure}", math.inf) * LEEWAY:
            raise InvalidPlan(f"its {measure} of {reached} is above the limit")
    return measures[instance["objective"]]
