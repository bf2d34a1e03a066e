"""Scheduling, races and expiry, on both stores."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import END_STATES, eventually, hard_instance, random_instance, small_instance
from load import assert_valid_plan


def occupy(daemon, **options):
    job_id = daemon.submit(hard_instance(time_limit_ms=250_000, **options))
    daemon.wait_for_plan(job_id)
    return job_id


def test_quick_work_passes_a_long_search(start_daemon):
    daemon = start_daemon(workers=1)
    blocker = occupy(daemon)
    waiting = daemon.submit(hard_instance())
    for instance in (
        random_instance(20, 4),
        random_instance(2000, 8),
        small_instance(),
        hard_instance(time_limit_ms=10),
    ):
        assert_valid_plan(instance, daemon.wait(daemon.submit(instance))["result"])
        assert_valid_plan(instance, daemon.post("/v1/solve", instance).json)
    assert [daemon.job(job)["state"] for job in (blocker, waiting)] == ["running", "queued"]


def test_instant_work_passes_quick_work(start_daemon):
    daemon = start_daemon(workers=1, quick_ms=60_000)
    quick = [daemon.submit(hard_instance()) for _ in range(3)]
    assert daemon.wait(daemon.submit(random_instance(20, 4)))["state"] == "succeeded"
    assert not any(daemon.job(job)["state"] in END_STATES for job in quick)


def test_jobs_leave_the_queue_by_priority_then_age(start_daemon):
    daemon = start_daemon(workers=1)
    running = occupy(daemon)
    jobs = [daemon.submit(hard_instance(priority=priority)) for priority in (0, 5, -1, 5, 0)]
    for expected in (1, 3, 0, 4, 2):
        daemon.post(f"/v1/jobs/{running}/cancel")
        (running,) = eventually(
            lambda: [job["id"] for job in daemon.get("/v1/jobs?state=running").json["jobs"]]
        )
        assert running == jobs[expected]


def test_priority_holds_between_jobs_and_direct_solves(start_daemon):
    daemon = start_daemon(workers=1)
    blocker = occupy(daemon)
    low = daemon.submit(hard_instance(priority=-1))
    high = daemon.submit(hard_instance(priority=1, work_limit=1000))
    direct = daemon.send("POST", "/v1/solve", hard_instance(work_limit=1000))
    eventually(lambda: daemon.metrics()["placer_solves_waiting"] == 1)
    daemon.post(f"/v1/jobs/{blocker}/cancel")
    assert direct.getresponse().status == 200
    direct.close()
    assert daemon.job(high)["state"] == "succeeded"
    assert daemon.job(low)["state"] not in END_STATES


def test_a_deadline_that_passes_in_the_queue_still_gives_a_plan(start_daemon):
    daemon = start_daemon(workers=1)
    blocker = occupy(daemon)
    large = random_instance(1000, 32, "period", matrix=True, time_limit_ms=60_000, deadline_ms=200)
    for instance in (hard_instance(deadline_ms=200), hard_instance(deadline_ms=0), large):
        stored = daemon.submit(instance)
        for result in (daemon.post("/v1/solve", instance).json, daemon.wait(stored)["result"]):
            assert result["stop_reason"] == "deadline"
            assert_valid_plan(instance, result)
    assert daemon.job(blocker)["state"] == "running"


def test_many_deadlines_may_pass_at_once(start_daemon):
    daemon = start_daemon(workers=1)
    blocker = occupy(daemon)
    small = random_instance(12, 9, "period", time_limit_ms=60_000, deadline_ms=300)
    large = small | {"metadata": {"padding": "x" * 200_000}}
    for job_id in [daemon.submit(instance) for instance in [small] * 40 + [large] * 4]:
        assert_valid_plan(small, daemon.wait(job_id)["result"])
    assert daemon.job(blocker)["state"] == "running"


def test_the_memory_budget_ends_a_search_with_its_best_plan(start_daemon):
    daemon = start_daemon(solve_memory_bytes="1M")
    instance = random_instance(1000, 32, "latency", matrix=True, time_limit_ms=60_000, gap=0)
    job = daemon.wait(daemon.submit(instance))
    assert (job["state"], job["result"]["stop_reason"]) == ("succeeded", "memory_limit")
    assert_valid_plan(instance, job["result"])


def test_threads_borrow_only_idle_workers(start_daemon):
    daemon = start_daemon(workers=3)
    pool_threads = 4
    tasks = Path(f"/proc/{daemon.process.pid}/task")

    def solver_threads():
        """A search's own threads come and go, and take the name of the one that starts them."""
        count = 0
        for task in list(tasks.iterdir()):
            with contextlib.suppress(OSError):
                count += (task / "comm").read_text() == "placer-solver\n"
        return count

    first = occupy(daemon, threads=3)
    eventually(lambda: solver_threads() > pool_threads)
    daemon.post(f"/v1/jobs/{first}/cancel")
    daemon.wait(first)
    occupy(daemon)
    occupy(daemon)
    occupy(daemon, threads=3)
    assert max(solver_threads() for _ in range(200)) == pool_threads


def test_finish_cancel_and_delete_may_race(daemon):
    def race(number):
        job_id = daemon.submit(hard_instance(time_limit_ms=number % 7))
        path = f"/v1/jobs/{job_id}"
        calls = [("GET", path + "?wait_ms=30000"), ("POST", path + "/cancel")] * 2
        deletes = number % 3 == 0
        if deletes:
            calls.insert(number % 5, ("DELETE", path))
        with ThreadPoolExecutor(len(calls)) as pool:
            answers = list(pool.map(lambda call: daemon.request(*call), calls))
        answers.append(daemon.get(path + "?wait_ms=30000"))
        assert {answer.status for answer in answers} <= ({200, 204, 404} if deletes else {200})
        assert answers[-1].status == (404 if deletes else 200)
        ended = [a.json for a in answers if a.status == 200 and a.json["state"] in END_STATES]
        assert all(job == ended[0] and job["state"] != "failed" for job in ended)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(race, range(42)))
    eventually(lambda: daemon.metrics()["placer_solves_running"] == 0)


def test_ended_jobs_expire_and_free_their_keys(start_daemon):
    daemon = start_daemon(result_ttl_ms=1000)
    running = occupy(daemon)
    key = {"Idempotency-Key": "once"}
    job_id = daemon.submit(small_instance(), headers=key)
    eventually(lambda: daemon.get(f"/v1/jobs/{job_id}").status == 404)
    assert daemon.submit(small_instance(), headers=key) != job_id
    assert daemon.job(running)["state"] == "running"
