"""Finds crossword clues in WordNet, and compares placer's order of the filters with others."""

import argparse
import random
import sys

import in_duckdb
import in_python
import planner
import wordnet
from lexicon import Lexicon
from placer_client import Client, PlacerError, profile
from processes import connect, start_service


def show(
    client: Client, lexicon: Lexicon, nouns: list[wordnet.Noun], options: argparse.Namespace
) -> None:
    random.Random(options.seed).shuffle(nouns)
    sample, others = nouns[: options.sample], nouns[options.sample :][: options.rows]
    filters = planner.query(lexicon)
    clues = planner.find_clues(client, filters, sample, others)
    print(f"Of {len(others)} nouns outside the sample, {len(clues)} make a clue, such as:")
    for clue in clues[:3]:
        print(f"  {clue.definition} ({len(clue.word)}): {clue.word}")

    measured = profile(filters, sample, input_size=min(options.data_set, len(others)))
    for objective in in_python.TITLES:
        instance = measured | {"objective": objective}
        in_python.compare(client, filters, instance, others, clues, options.rounds)
    calls = lexicon.ask("/calls")
    print(f"\nEvery order kept the same {len(clues)} rows.")
    print(f"The service answered {calls['answered']} calls and refused {calls['refused']}.")
    in_duckdb.compare(client, sample, others, options.rounds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("--url", help="a running placerd; without it, one is started")
    parser.add_argument("--placerd", default="placerd", help="the program to start")
    for flag, default, meaning in (
        ("--sample", 2000, "rows to profile"),
        ("--rows", 10000, "other rows to run on"),
        ("--data-set", 1000, "rows that go through together"),
        ("--rounds", 5, "runs of each order"),
        ("--seed", 1, "chooses the rows"),
    ):
        parser.add_argument(flag, type=int, default=default, help=f"{meaning} (default {default})")
    options = parser.parse_args()
    if min(options.sample, options.rows, options.data_set, options.rounds) < 1:
        parser.error("every count must be at least 1")
    try:
        nouns = wordnet.nouns()
        if options.sample + options.rows > len(nouns):
            parser.error(f"--sample and --rows have only {len(nouns)} nouns to share")
        with connect(options.placerd, options.url) as client, start_service() as lexicon:
            show(client, lexicon, nouns, options)
    except (PlacerError, RuntimeError, OSError, ValueError) as error:
        sys.exit(f"planner: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
