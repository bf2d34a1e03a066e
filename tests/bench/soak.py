#!/usr/bin/python3
"""Runs that are too long for the tests, on loopback. Exits with 1 if a promise is broken.

kills   kill -9 at random moments under load, then check every acknowledged job
level   submit small jobs that expire, and watch memory and disk (needs wrk)
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from bench_http import JOBS, missed, report, wrk
from harness import BUILD, Daemon, eventually
from load import Load


def kills(folder, arguments):
    rng = random.Random(1)
    # Here the crashes are nobody's fault, so no job may run out of attempts.
    with Daemon(folder, workers=2, max_crashes=100) as daemon:
        with Load([daemon], clients=4, pause=0.005) as load:
            for _ in range(arguments.rounds):
                before = len(load.acknowledged)
                eventually(lambda before=before: len(load.acknowledged) > before)
                time.sleep(rng.uniform(0, 0.1))
                daemon.kill()
                daemon.start()
        load.check(daemon)
        retried = daemon.log.count("job_recovered")
    figure = f"0 of {len(load.acknowledged)}"
    report(f"acknowledged jobs lost in {arguments.rounds} kills ({retried} retries)", figure, "0")


def level(folder, arguments):
    samples = []
    with Daemon(folder, workers=2, result_ttl_ms=5000) as daemon:
        while not samples or samples[-1][0] < arguments.jobs:
            wrk(daemon.url + JOBS, 64, 5)
            daemon.log_path.write_text("")  # Two lines a job would fill the disk.
            jobs = daemon.metrics()["placer_jobs_submitted_total"]
            disk = sum(file.stat().st_size for file in daemon.state_dir.iterdir()) / 2**20
            samples.append((jobs, daemon.memory_mb(), disk))
            print(
                "{:>9.0f} jobs {:>6.1f} MB resident {:>6.0f} MB on disk".format(*samples[-1]),
                flush=True,
            )
    # What is kept follows the rate of the last seconds, which varies; a leak would double it.
    for name, column in (("memory", 1), ("disk", 2)):
        half, end = samples[len(samples) // 2][column], samples[-1][column]
        figure = f"{end:.0f} / {half:.0f} MB"
        report(f"{name} at the end against halfway", figure, "<= 1.2x", end <= 1.2 * half)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", choices=["kills", "level"])
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        {"kills": kills, "level": level}[arguments.run](folder, arguments)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
