#!/usr/bin/python3
"""Measures placerd nodes that share a PostgreSQL, all on this machine and on loopback.

Needs wrk, postgresql and a release build with the tests. Exits with 1 if a target is missed.
"""

import argparse
import contextlib
import itertools
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from bench_http import JOBS, missed, report, timed, wrk
from harness import BUILD, Daemon, eventually, hard_instance
from postgres import Postgres, sql


def connect(node):
    """Python sends headers and body apart, and Nagle's algorithm would put 40 ms between them."""
    connection = node.connect()
    connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def scaling(start, postgres):
    """Each job does the same amount of work, however long that takes."""
    instance, count = json.dumps(hard_instance(work_limit=50_000_000)), 40
    solve_ms, busy = {1: [], 2: []}, {1: [], 2: []}

    def jobs_per_second(node_count):
        url = postgres.new_store()
        nodes = [start(store=url, workers=1) for _ in range(node_count)]
        # Replies are not checked against the API here: that would take a core from the nodes.
        send = partial(nodes[0].send, connection=connect(nodes[0]))
        started = time.perf_counter()
        jobs = [json.load(send("POST", "/v1/jobs", instance).getresponse()) for _ in range(count)]
        for job in jobs:
            ended = json.load(send("GET", f"/v1/jobs/{job['id']}?wait_ms=60000").getresponse())
            assert ended["result"]["stop_reason"] == "work_limit"
            solve_ms[node_count].append(ended["result"]["solve_ms"])
        rate = count / (time.perf_counter() - started)
        busy[node_count].append(rate * statistics.mean(solve_ms[node_count][-count:]) / 1000)
        for node in nodes:
            node.stop()
        return rate

    rounds = [(jobs_per_second(1), jobs_per_second(2)) for _ in "123"]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    figure = f"{two:.1f} / {one:.1f} = {two / one:.2f}"
    report("CPU-bound jobs per second, two nodes against one", figure, ">= 1.7", two >= 1.7 * one)
    figure = ", ".join(f"{statistics.mean(times):.0f}" for times in solve_ms.values())
    report("  one job's solving time, with one node and with two", f"{figure} ms")
    figure = ", ".join(f"{statistics.median(workers):.2f}" for workers in busy.values())
    report("  workers solving, on average", figure)


def small(start, postgres):
    nodes = start(workers=2), start(workers=2, store=postgres.new_store())
    rounds = [[wrk(node.url + JOBS, 64, 2)[0] for node in nodes] for _ in "123"]
    sqlite, shared = map(statistics.median, zip(*rounds, strict=True))
    figure = f"{shared:.0f} / {sqlite:.0f} = {shared / sqlite:.2f}"
    met = shared >= 0.4 * sqlite
    report("small jobs per second, PostgreSQL against SQLite", figure, ">= 0.4", met)
    metrics = nodes[1].metrics()
    report("  statements, transactions for each", per_job([metrics]))


def per_job(samples):
    def total(name):
        return sum(sample[name] for sample in samples)

    jobs = total("placer_jobs_submitted_total")
    statements = total("placer_store_statements_total") / jobs
    return f"{statements:.2f}, {total('placer_store_transactions_total') / jobs:.2f}"


def waking(start, postgres):
    """From the start of the transaction that stores a result to the reply on another node."""
    url = postgres.new_store()
    api, worker = start(store=url, role="api"), start(store=url, role="worker", workers=1)
    connection, replied_ms = connect(api), {}
    for _ in range(300):
        job = timed(api, "POST", JOBS, hard_instance(time_limit_ms=8), connection)[1]
        replied_ms[job["id"]] = time.time() * 1000
    rows = (line.split("|") for line in sql(url, "SELECT id, finished_at FROM placer_jobs"))
    delays = [replied_ms[job_id] - int(finished_ms) for job_id, finished_ms in rows]
    p99 = statistics.quantiles(delays, n=100)[98]
    figure = f"{statistics.median(delays):.1f}, {p99:.1f} ms"
    report("a waiter woken by a result on another node: median, p99", figure, "< 20", p99 < 20)
    samples = [api.metrics(), worker.metrics()]
    report("  statements, transactions for each, one job at a time", per_job(samples))


def claims(_, postgres):
    command = [BUILD / "tests/bench/bench_claim", postgres.new_store()]
    few, many = map(float, subprocess.check_output(command, text=True).split())
    figure = f"{many:.2f} / {few:.2f} ms = {many / few:.2f}"
    report("a claim with 100,000 queued against 100", figure, "<= 2", many <= 2 * few)


def takeover(start, postgres):
    url = postgres.new_store()
    doomed = start(store=url, workers=1)
    job_id = doomed.submit(hard_instance())
    heir = start(store=url, workers=1)
    heir.wait_for_plan(job_id)
    doomed.kill()
    started = time.perf_counter()
    eventually(lambda: heir.job(job_id, wait_ms=100)["attempts"] == 2)
    seconds = time.perf_counter() - started
    report("a dead node's job taken over, default lease", f"{seconds:.1f} s", "< 15", seconds < 15)


def run(part, postgres):
    numbers = itertools.count()
    # In the build folder, since /tmp may be memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=BUILD) as folder, contextlib.ExitStack() as nodes:

        def start(**settings):
            return nodes.enter_context(Daemon(Path(folder) / str(next(numbers)), **settings))

        part(start, postgres)


def main():
    parts = {part.__name__: part for part in (scaling, waking, takeover, small, claims)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or parts
    if unknown := set(names) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with Postgres() as postgres:
        for name in names:
            run(parts[name], postgres)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
