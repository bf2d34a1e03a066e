"""Runs the query's local filters in DuckDB: in the order that it chooses, and in forced ones."""

import functools
import importlib
import json
from collections.abc import Iterable
from statistics import median
from typing import Any

import planner
from orders import best_order
from placer_client import Client, passes
from rounds import spread, time_in_turn
from wordnet import Noun

PREDICATES = {
    "one_word": "regexp_full_match(word, '[a-z]+')",
    "fits_grid": "length(word) BETWEEN 4 AND 10",
    "short_clue": "length(definition) <= 80",
    "no_jargon": r"NOT regexp_matches(definition, '\b(genus|genera|family|order|species)\b')",
    "no_giveaway": "NOT contains(lower(definition), lower(left(word, 4)))",
}
# Tables are repeated, since DuckDB needs many rows to adapt its order, and we to time it.
COPIES = 25


def forced(predicates: Iterable[str]) -> str:
    """DuckDB reorders the terms of an AND, but not the branches of a CASE."""
    branches = " ".join(f"WHEN NOT ({predicate}) THEN false" for predicate in predicates)
    return f"CASE {branches} ELSE true END"


def _load(database: Any, table: str, nouns: list[Noun]) -> None:
    database.execute(
        f"""CREATE TABLE {table} AS
            SELECT copy, noun[1]::INT AS id, noun[2] AS word, noun[3] AS definition
            FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS noun), range({COPIES}) AS copies(copy)
            ORDER BY copy, hash(id, copy)""",
        [json.dumps(nouns)],
    )


def _kept(database: Any, table: str, condition: str) -> object:
    """The rows' count and the sum of their ids, as fetching the rows would hide the filters."""
    query = f"SELECT count(*), coalesce(sum(id), 0) FROM {table} WHERE {condition}"
    return database.execute(query).fetchone()


def _measure(database: Any, name: str, rounds: int) -> dict[str, Any]:
    """A predicate as a service, with the time that it takes in DuckDB and not in Python."""
    query = f"SELECT {PREDICATES[name]} FROM sample WHERE copy = 0 ORDER BY id"
    outcomes = [outcome for (outcome,) in database.execute(query).fetchall()]
    run = functools.partial(_kept, database, "sample", forced([PREDICATES[name]]))
    seconds = median(time_in_turn({name: run}, rounds, run())[name])
    return {"name": name, "passes": passes(outcomes), "work": seconds / COPIES / len(outcomes)}


def compare(client: Client, sample: list[Noun], nouns: list[Noun], rounds: int) -> None:
    try:
        duckdb = importlib.import_module("duckdb")
    except ModuleNotFoundError:
        print("\nThe comparison in DuckDB is left out, as this Python has no module duckdb.")
        return
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    _load(database, "sample", sample)
    _load(database, "nouns", nouns)
    services = [_measure(database, name, rounds) for name in PREDICATES]
    order = best_order(client, {"objective": "latency", "services": services})
    planned = [PREDICATES[name] for name in order]
    conditions = {
        "as written, DuckDB may reorder": " AND ".join(PREDICATES.values()),
        "as written, forced": forced(PREDICATES.values()),
        "placer, DuckDB may reorder": " AND ".join(planned),
        "placer, forced": forced(planned),
    }

    functions = [getattr(planner, name) for name in PREDICATES]
    ids = [int(noun.id) for noun in nouns if all(keeps(noun) for keeps in functions)]
    runs = {
        label: functools.partial(_kept, database, "nouns", condition)
        for label, condition in conditions.items()
    }
    seconds = time_in_turn(runs, rounds, (COPIES * len(ids), COPIES * sum(ids)))

    print(f"\nDuckDB {duckdb.__version__}, in ms for {COPIES * len(nouns)} rows")
    print(f"{'':30}  measured  spread")
    for label, taken in seconds.items():
        print(f"{label:30} {1000 * median(taken):9.1f} {spread(taken):>7}")
    print("placer's order:", *order)
