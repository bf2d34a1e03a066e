"""Runs each order in a Pipeline, and prints what was predicted beside what was measured."""

import functools
from statistics import median

from orders import Instance, predict
from placer_client import Client, Filter, Pipeline
from rounds import spread, time_in_turn
from wordnet import Noun

TITLES = {
    "latency": "Latency, in ms for a data set",
    "period": "Throughput, in rows a second",
    "cost": "Money, in cents for a data set",
}


def _run(pipeline: Pipeline, nouns: list[Noun]) -> list[Noun]:
    return list(pipeline.run(nouns))


def compare(
    client: Client,
    filters: list[Filter],
    instance: Instance,
    nouns: list[Noun],
    clues: list[Noun],
    rounds: int,
) -> None:
    objective, size = instance["objective"], instance["input_size"]
    plans = predict(client, instance)
    pipelines = {label: Pipeline(filters, instance, plan) for label, plan in plans.items()}
    runs = {label: functools.partial(_run, each, nouns) for label, each in pipelines.items()}
    # Money is counted, not timed, so it is the same in every round.
    seconds = time_in_turn(runs, 1 if objective == "cost" else rounds, clues)

    print(f"\n{TITLES[objective]}\n{'':14}  predicted  measured   error  spread  order")
    data_sets = len(nouns) / size
    for label, pipeline in pipelines.items():
        plan, taken = plans[label], median(seconds[label])
        paid = sum(each.cost for each in pipeline.counters.values())
        predicted, measured = {
            "latency": (1000 * plan["latency"], 1000 * taken / data_sets),
            "period": (size / plan["period"], len(nouns) / taken),
            "cost": (100 * plan["cost"], 100 * paid / data_sets),
        }[objective]
        digits = {"latency": 1, "period": 0, "cost": 2}[objective]
        print(
            f"{label:14} {predicted:10.{digits}f} {measured:9.{digits}f}"
            f" {predicted / measured - 1:+7.1%} {spread(seconds[label]):>7} ",
            *pipeline.order,
        )
