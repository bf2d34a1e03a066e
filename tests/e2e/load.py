"""Clients that keep submitting jobs while a test does its worst, and remember every promise."""

import http.client
import itertools
import json
import random
import threading
import time

from harness import END_STATES, hard_instance, random_instance, small_instance

# One for each lane. The last runs long only by its limit: its work ends it in a few milliseconds.
INSTANCES = [
    random_instance(20, 4),
    small_instance(),
    hard_instance(time_limit_ms=5),
    hard_instance(work_limit=100_000),
]


def assert_valid_plan(instance, result):
    placed = [name for stage in result["placement"] for name in stage["services"]]
    assert sorted(placed) == sorted(service["name"] for service in instance["services"])
    assert result["lower_bound"] <= result["value"] == result[instance["objective"]]


class Load:
    """Each client retries a submission under one idempotency key until some daemon accepts it."""

    def __init__(self, daemons, clients=3, pause=0.01):
        self.daemons, self.pause = daemons, pause
        self.acknowledged = {}  # Instances by job id.
        self.seen_ended = {}  # Jobs by id.
        self.surprises = []
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=self._run, args=(i,)) for i in range(clients)]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for thread in self.threads:
            thread.join()

    def _run(self, client):
        rng = random.Random(client)
        for number in itertools.count():
            instance = rng.choice(INSTANCES)
            path = f"/v1/jobs?wait_ms={rng.choice([0, 0, 20])}"
            while not self._submit(rng.choice(self.daemons), path, instance, f"{client}-{number}"):
                if self.stopping.wait(0.005):
                    return
            if self.stopping.is_set():
                return
            time.sleep(rng.uniform(0, 2 * self.pause))

    def _submit(self, daemon, path, instance, key):
        connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=0.5)
        try:
            connection.request("POST", path, json.dumps(instance), {"Idempotency-Key": key})
            reply = connection.getresponse()
            job = json.loads(reply.read())
        except (OSError, http.client.HTTPException, json.JSONDecodeError):
            return False
        finally:
            connection.close()
        if reply.status not in (200, 202):
            if reply.status not in (429, 503):
                self.surprises.append(job)
            return False
        self.acknowledged[job["id"]] = instance
        if job["state"] in END_STATES:
            self.seen_ended[job["id"]] = job
        return True

    def check(self, daemon):
        """Every acknowledged job has succeeded, and none changed after it was seen to end."""
        assert not self.surprises
        assert self.acknowledged
        for job_id, instance in self.acknowledged.items():
            job = daemon.wait(job_id)
            assert job["state"] == "succeeded", job
            assert job == self.seen_ended.get(job_id, job)
            assert_valid_plan(instance, job["result"])
