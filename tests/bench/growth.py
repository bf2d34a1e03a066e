#!/usr/bin/python3
"""Measures how solve_ms grows from 10,000 to 100,000 services, through a placerd of its own.

    growth.py [--seed S] [--runs N]

The instances are weak/tiered, on 16 processors, and a time is the best of three solves. Needs a
release build. It exits with 2 if ten times the services take over 15 times as long.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import families

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests/e2e"), str(ROOT / "src/python")]
from harness import Daemon  # noqa: E402
from placer_client import Client  # noqa: E402

PROBLEMS = ("OPC-LAT", "OPC-PER", "FPC-LAT")
SMALL, LARGE = 10_000, 100_000
PROCESSORS = 16
MOST_GROWTH = 15


def best_ms(client: Client, name: str, runs: int) -> float:
    instance = families.make(name)
    results = [client.solve(instance) for _ in range(runs)]
    if any(result["status"] != "optimal" for result in results):
        sys.exit(f"{name} was not proved")
    return min(float(result["solve_ms"]) for result in results)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print(f"| Problem | {SMALL:,} services | {LARGE:,} | Growth |")
    print("|---|--:|--:|--:|")
    missed = False
    with tempfile.TemporaryDirectory() as folder, Daemon(folder) as daemon:
        client = Client(daemon.url)
        for problem in PROBLEMS:
            small, large = (
                best_ms(client, f"{problem}/weak/tiered/{n}x{PROCESSORS}/{args.seed}", args.runs)
                for n in (SMALL, LARGE)
            )
            missed |= large > MOST_GROWTH * small
            print(f"| {problem} | {small:.2f} ms | {large:.1f} ms | {large / small:.1f}× |")
    sys.exit(2 if missed else 0)


if __name__ == "__main__":
    main()
