#!/usr/bin/env python3
"""A small solve through the Python client, against a bare kept-alive request with the same body.

    client.py

It starts a placerd of its own on loopback, and exits with 2 if a client misses the aim.
"""

import asyncio
import http.client
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests/e2e"), str(ROOT / "src/python")]

from harness import Daemon, small_instance  # noqa: E402
from placer_client import AsyncClient, Client  # noqa: E402

AIM = 1.5
ROUNDS, REQUESTS = 30, 200


def microseconds(requests: Callable[[], object]) -> float:
    started = time.perf_counter()
    requests()
    return (time.perf_counter() - started) / REQUESTS * 1e6


def main() -> None:
    instance = small_instance()
    body = json.dumps(instance, separators=(",", ":")).encode()
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder) / "daemon") as daemon:
        connection = http.client.HTTPConnection(daemon.url.removeprefix("http://"))
        client, async_client = Client(daemon.url), AsyncClient(daemon.url)

        def bare() -> None:
            for _ in range(REQUESTS):
                connection.request("POST", "/v1/solve", body)
                response = connection.getresponse()
                assert response.read() and response.status == 200

        async def awaited() -> None:
            for _ in range(REQUESTS):
                await async_client.solve(instance)

        ways: dict[str, Callable[[], object]] = {
            "a bare request": bare,
            "`Client`": lambda: [client.solve(instance) for _ in range(REQUESTS)],
            "`AsyncClient`": lambda: asyncio.run(awaited()),
        }
        # In turn, so that a noisy moment falls on all alike.
        rounds = [[microseconds(way) for way in ways.values()] for _ in range(ROUNDS)]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    print("| Through | One solve | Against bare |\n|---|--:|--:|")
    for name, taken in zip(ways, times, strict=True):
        print(f"| {name} | {taken:.0f} µs | {taken / times[0]:.2f}× |")
    sys.exit(2 if max(times) > AIM * times[0] else 0)


if __name__ == "__main__":
    main()
