"""What survives a crash, a drain, a full disk and an upgrade."""

import json
import random
import resource
import sqlite3
import time
from contextlib import closing

import pytest
from harness import eventually, hard_instance, random_instance, run_placerd, small_instance
from load import Load, assert_valid_plan
from postgres import FIXTURES, sql

sqlite_only = pytest.mark.parametrize("store_settings", ["sqlite"], indirect=True)


def test_kill_9_under_load_loses_no_acknowledged_job(start_daemon):
    daemon = start_daemon(lease_ms=1000, max_crashes=100)
    rng = random.Random(1)
    with Load([daemon]) as load:
        for _ in range(6):
            before = len(load.acknowledged)
            eventually(lambda before=before: len(load.acknowledged) > before)
            time.sleep(rng.uniform(0, 0.15))
            daemon.kill()
            daemon.start()
    load.check(daemon)


@sqlite_only
def test_a_job_that_keeps_crashing_the_daemon_fails_alone(start_daemon):
    daemon = start_daemon(workers=2)
    guilty = daemon.submit(hard_instance())
    neighbour = daemon.submit(hard_instance(seed=2))
    for attempt in range(1, 5):
        eventually(lambda attempt=attempt: daemon.job(guilty)["attempts"] == attempt)
        if attempt <= 2:
            eventually(lambda attempt=attempt: daemon.job(neighbour)["attempts"] == attempt)
        else:
            assert daemon.job(neighbour)["state"] == "queued"
        daemon.kill()
        daemon.start()
    failed = daemon.job(guilty)
    assert (failed["state"], failed["error"]["code"]) == ("failed", "too_many_attempts")
    eventually(lambda: daemon.job(neighbour)["state"] == "running")


def test_a_drained_job_resumes_from_its_best_plan(start_daemon):
    daemon = start_daemon(workers=1, max_crashes=1)
    instance = hard_instance()
    running, queued = daemon.submit(instance), daemon.submit(instance)
    time.sleep(0.3)
    best = daemon.wait_for_plan(running)["result"]["value"]
    daemon.stop()
    daemon.start()
    eventually(lambda: daemon.job(running)["attempts"] == 2)
    assert daemon.job(running)["result"]["stop_reason"] is None
    assert daemon.job(queued)["attempts"] == 0
    daemon.post(f"/v1/jobs/{running}/cancel")
    result = daemon.wait(running)["result"]
    assert result["stop_reason"] == "cancelled"
    assert result["value"] <= best
    assert_valid_plan(instance, result)


@sqlite_only
def test_a_killed_job_resumes_from_its_saved_plan(daemon):
    job_id = daemon.submit(hard_instance())

    def saved():
        with closing(sqlite3.connect(daemon.state_dir / "jobs.db")) as db:
            return db.execute("SELECT result FROM placer_jobs WHERE spent_ms > 300").fetchone()

    best = json.loads(eventually(lambda: (saved() or [None])[0]))["value"]
    daemon.kill()
    daemon.start()
    eventually(lambda: daemon.job(job_id)["attempts"] == 2)
    daemon.post(f"/v1/jobs/{job_id}/cancel")
    assert daemon.wait(job_id)["result"]["value"] <= best


@sqlite_only
def test_a_pause_is_not_a_crash(start_daemon):
    daemon = start_daemon(lease_ms=500, max_crashes=1)
    job_id = daemon.submit(hard_instance())
    # As after a suspend, or a step of the clock: by the wall clock, every lease has lapsed.
    with closing(sqlite3.connect(daemon.state_dir / "jobs.db", timeout=60)) as db:
        db.execute(
            "CREATE TRIGGER lapse AFTER UPDATE OF spent_ms ON placer_jobs "
            "BEGIN UPDATE placer_jobs SET lease_until = 0; END"
        )
    assert daemon.job(job_id, wait_ms=2600)["state"] == "running"


@sqlite_only
def test_a_full_disk_gives_503_and_holds_results_until_space_returns(daemon):
    earlier = daemon.wait(daemon.submit(small_instance()))
    running = daemon.submit(hard_instance(time_limit_ms=700))
    # No file may be written past its start, except the log, which is still shorter than this.
    unlimited = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (8000, unlimited[1]))

    for instance in (random_instance(20, 4), hard_instance()):
        assert daemon.post("/v1/jobs", instance).status == 503
    assert daemon.get("/readyz").status == 503
    assert daemon.job(earlier["id"]) == earlier
    assert daemon.post("/v1/solve", small_instance()).status == 200
    eventually(lambda: daemon.metrics()["placer_solves_running"] == 0)

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
    eventually(lambda: daemon.get("/readyz").status == 200)
    job = daemon.wait(running)
    assert (job["state"], job["attempts"]) == ("succeeded", 1)
    daemon.wait(daemon.submit(small_instance()))
    assert len(daemon.get("/v1/jobs").json["jobs"]) == 3


def load_sql(store_settings, state_dir, script):
    if "store" in store_settings:
        sql(store_settings["store"], script)
    else:
        state_dir.mkdir(exist_ok=True)
        with closing(sqlite3.connect(state_dir / "jobs.db")) as db:
            db.executescript(script)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_store_of_an_earlier_release_opens(start_daemon, store_settings, tmp_path, version):
    kind = "postgres" if "store" in store_settings else "sqlite"
    load_sql(store_settings, tmp_path / "old", (FIXTURES / f"{kind}-{version}.sql").read_text())
    daemon = start_daemon(state_dir=tmp_path / "old")
    jobs = [daemon.wait(job["id"]) for job in reversed(daemon.get("/v1/jobs").json["jobs"])]
    # As stored: succeeded, cancelled, failed, running and queued.
    assert [(job["state"], job["attempts"]) for job in jobs] == [
        ("succeeded", 1),
        ("cancelled", 0),
        ("failed", 4),
        ("succeeded", 2),
        ("succeeded", 1),
    ]
    assert [jobs[i]["result"]["value"] for i in (0, 3, 4)] == pytest.approx([7.3] * 3)
    assert jobs[2]["error"]["code"] == "too_many_attempts"
    assert daemon.get(f"/v1/jobs/{jobs[0]['id']}/instance").json == small_instance()
    assert daemon.submit(small_instance(), headers={"Idempotency-Key": "kept"}) == jobs[0]["id"]
    new = daemon.wait(daemon.submit(small_instance() | {"labels": {"a": "b"}}))
    assert new["state"] == "succeeded"
    assert [job["id"] for job in daemon.get("/v1/jobs?label=a=b").json["jobs"]] == [new["id"]]
    old = {"name": None, "labels": {}, "problem": None, "size": None}
    if version >= 3:
        old |= {"problem": "FAC-LAT", "size": {"services": 2, "processors": 2}}
    assert [{key: job[key] for key in old} for job in jobs] == [old] * 5


def test_a_table_is_retried_across_the_release_that_added_warnings(daemon):
    stored_by_1_0 = (
        '{"objective":"period","processors":[{"name":"p"}],'
        '"services":[{"name":"café","selectivity":0.5,"work":1}]}'
    )
    headers = {"Idempotency-Key": "k"}
    job_id = daemon.submit(stored_by_1_0.encode(), headers=headers)

    def retry(cost):
        table = f"Report\nname,selectivity,cost\ncafé,0.5,{cost}\n".encode("windows-1252")
        path = "/v1/jobs?objective=period&processors=p"
        return daemon.post(path, table, headers=headers | {"Content-Type": "text/csv"})

    assert retry(1).json["id"] == job_id
    assert retry(2).problem == retry(10).problem == (422, "idempotency_key_reused")
    daemon.delete(f"/v1/jobs/{job_id}")
    job = daemon.wait(retry(1).json["id"])
    assert len(job["result"]["warnings"]) == 2
    assert retry(1).json["id"] == job["id"]


def test_a_store_of_a_later_release_is_refused(daemon, store_settings):
    daemon.stop()
    shared = "store" in store_settings
    script = "UPDATE placer_schema SET version = 99" if shared else "PRAGMA user_version = 99"
    load_sql(store_settings, daemon.state_dir, script)
    flags = [f"--store={store_settings['store']}"] if shared else []
    done = run_placerd("--listen=127.0.0.1:0", "--state-dir", daemon.state_dir, *flags)
    assert done.returncode != 0
    assert "format 99, from a newer version" in done.stderr


def test_cursors_hide_other_tokens_jobs_and_outlast_a_restart(start_daemon, tmp_path):
    ann, bob = "a" * 16, "b" * 16
    (tmp_path / "tokens").write_text(f"ann {ann}\nbob {bob}\n")
    daemon = start_daemon(tokens_file=tmp_path / "tokens", token=ann)
    ids, cursors = [], []
    for _ in range(3):
        daemon.submit(small_instance(), token=bob)
        ids.append(daemon.submit(small_instance()))
        cursors.append(daemon.get("/v1/jobs?limit=1").json["next_cursor"])
    assert (int(cursors[1], 16) ^ int(cursors[2], 16)).bit_count() > 20
    assert daemon.get("/v1/jobs?cursor=4").status == 400
    daemon.delete(f"/v1/jobs/{ids[2]}")
    daemon.stop()
    daemon.start()
    page = daemon.get(f"/v1/jobs?cursor={cursors[2]}").json["jobs"]
    assert [job["id"] for job in page] == [ids[1], ids[0]]
    elsewhere = start_daemon(store=None)
    assert elsewhere.get(f"/v1/jobs?cursor={cursors[2]}").status == 400


@sqlite_only
def test_a_store_of_length_zero_is_reported(daemon):
    daemon.stop()
    daemon.start().stop()
    assert not daemon.logged("store_was_empty")
    (daemon.state_dir / "jobs.db").write_bytes(b"")
    daemon.start()
    assert [line["level"] for line in daemon.logged("store_was_empty")] == ["warning"]
    assert daemon.wait(daemon.submit(small_instance()))["state"] == "succeeded"


@sqlite_only
def test_a_damaged_store_is_refused_and_left_alone(tmp_path, store_settings):
    damaged = b"not a database" * 100
    (tmp_path / "jobs.db").write_bytes(damaged)
    done = run_placerd("--listen=127.0.0.1:0", "--state-dir", tmp_path)
    assert done.returncode != 0
    assert "not a database" in done.stderr
    assert (tmp_path / "jobs.db").read_bytes() == damaged
