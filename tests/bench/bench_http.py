#!/usr/bin/python3
"""Measures placerd from outside, on loopback, beside a bare libmicrohttpd and jansson server.

Needs wrk and a release build with the tests. Exits with 1 if a target is missed.
"""

import argparse
import contextlib
import json
import re
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, Daemon, eventually, hard_instance, random_instance

SMALL = json.dumps(random_instance(20, 4), separators=(",", ":")).encode()
JOBS = "/v1/jobs?wait_ms=1000"
WORKERS = 2
WRK_SCRIPT = """
wrk.method = "POST"
wrk.body = [[%s]]
done = function(summary, latency)
  local e = summary.errors
  print("figures", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""
missed = []


def report(name, figure, target="", met=True):
    print(f"{name:<58} {figure:>24}  {target}{'' if met else '  MISSED'}", flush=True)
    if not met:
        missed.append(name)


def wrk(url, connections, seconds):
    """Requests per second, and the 99th percentile in milliseconds."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(WRK_SCRIPT % SMALL.decode())
        script.flush()
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", script.name, url]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rate, p99_ms, errors = map(float, re.search(r"figures(.*)", output)[1].split())
    assert errors == 0, output
    return rate, p99_ms


def timed(daemon, method, path, body=None, connection=None):
    """Milliseconds until the whole reply is in, and the reply."""
    connection = connection or daemon.connect()
    started = time.perf_counter()
    reply = daemon.send(method, path, body, connection=connection).getresponse()
    text = reply.read()
    elapsed_ms = (time.perf_counter() - started) * 1000
    assert reply.status == 200, text
    return elapsed_ms, json.loads(text)


@contextlib.contextmanager
def bare_server(folder, reply):
    (folder / "reply.json").write_bytes(reply)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    command = [BUILD / "tests/bench/bare_server", str(port), folder / "reply.json"]
    with subprocess.Popen(command) as process:
        try:
            eventually(listening)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def idle(daemon, _):
    memory = daemon.memory_mb()
    report("idle memory (resident)", f"{memory:.1f} MB", "< 20", memory < 20)


def rates(daemon, seconds):
    for path, least in [("/v1/solve", 0.8), (JOBS, 0.5)]:
        with bare_server(daemon.folder, daemon.post(path, SMALL).body) as bare:
            # Taking turns spreads a drifting machine's speed over both.
            rounds = [
                [wrk(url + path, 64, seconds)[0] for url in (bare, daemon.url)] for _ in "123"
            ]
        bare_rate, rate = map(statistics.median, zip(*rounds, strict=True))
        figure = f"{rate:.0f} / {bare_rate:.0f} = {rate / bare_rate:.2f}"
        met = rate >= least * bare_rate
        report(f"POST {path}, per second, against bare", figure, f">= {least}", met)


def busy(daemon, seconds):
    jobs = [daemon.submit(hard_instance()) for _ in range(WORKERS)]
    for job_id in jobs:
        daemon.wait_for_plan(job_id)
    for path in ("/v1/solve", JOBS):
        p99_ms = wrk(daemon.url + path, 1, 2 * seconds)[1]
        report(f"p99 of POST {path}, all workers busy", f"{p99_ms:.2f} ms", "< 10", p99_ms < 10)
    assert all(daemon.job(job_id)["state"] == "running" for job_id in jobs)

    times_ms, connection = [], daemon.connect()
    for _ in range(20):
        elapsed_ms, job = timed(daemon, "POST", f"/v1/jobs/{jobs.pop(0)}/cancel", None, connection)
        assert job["state"] == "cancelled"
        assert job["result"]["stop_reason"] == "cancelled"
        times_ms.append(elapsed_ms)
        jobs.append(daemon.submit(hard_instance()))
        daemon.wait_for_plan(jobs[-1])
        time.sleep(0.05)
    worst = max(times_ms)
    figure = f"{statistics.median(times_ms):.1f}, {worst:.1f} ms"
    report("cancel, solver stopped and stored: median, worst of 20", figure, "< 20", worst < 20)


def overshoot(daemon, _):
    for services, processors, objective, matrix, ordering in [
        (80, 10, "period", True, "free"),
        (1000, 100, "period", True, "free"),
        (1000, 100, "latency", True, "free"),
        (100_000, 32, "period", False, "free"),
        (100_000, 32, "period", False, "fixed"),
        (100_000, 8, "latency", True, "free"),
    ]:
        for limit_ms in (20, 300):
            instance = random_instance(
                services, processors, objective, matrix, time_limit_ms=limit_ms, gap=0
            )
            result = timed(daemon, "POST", "/v1/solve", instance | {"ordering": ordering})[1]
            name = f"{result['problem']} {services}x{processors}, solve_ms at a limit of {limit_ms}"
            most = limit_ms * 1.05 + 10
            figure = f"{result['solve_ms']:.1f} {result['status']}"
            report(name, figure, f"<= {most:g}", result["solve_ms"] <= most)


def polls(daemon, _):
    count = 2000
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    job_id = daemon.submit(hard_instance())
    daemon.wait_for_plan(job_id)
    before = daemon.memory_mb()
    clients = [daemon.send("GET", f"/v1/jobs/{job_id}?wait_ms=60000") for _ in range(count)]
    eventually(lambda: daemon.metrics()["placer_http_requests_waiting"] == count)
    report(f"{count} long-polls held: added memory", f"{daemon.memory_mb() - before:.0f} MB")
    started = time.perf_counter()
    daemon.send("POST", f"/v1/jobs/{job_id}/cancel").getresponse()
    assert all(b'"state":"cancelled"' in client.getresponse().read() for client in clients)
    report("all of them answered and read", f"{(time.perf_counter() - started) * 1000:.0f} ms")


def main():
    parts = {part.__name__: part for part in (idle, rates, busy, overshoot, polls)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--seconds", type=int, default=2, help="the length of each run of wrk")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or parts:
        # In the build folder, since /tmp may be memory, where a commit costs nothing.
        with (
            tempfile.TemporaryDirectory(dir=BUILD) as folder,
            Daemon(folder, workers=WORKERS) as daemon,
        ):
            parts[name](daemon, arguments.seconds)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
