"""An SQLite store that its own jobs have filled: on a small tmpfs, and at a limit on file size."""

import contextlib
import resource
import sqlite3
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import eventually, hard_instance, small_instance
from postgres import FIXTURES

DISK_BYTES = 4 << 20


@dataclass
class Disk:
    """`settings` put a daemon on it. The test itself reaches the state folder as `path`."""

    settings: dict
    path: Path


@pytest.fixture
def tmpfs(tmp_path):
    mount = tmp_path / "disk"
    mount.mkdir()
    script = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a tmpfs in a namespace of its own")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield Disk({"prefix": enter, "state_dir": mount}, Path(f"/proc/{holder.pid}/root{mount}"))


@pytest.fixture
def file_limit(tmp_path):
    settings = {"prefix": ["prlimit", f"--fsize={DISK_BYTES}"], "state_dir": tmp_path / "state"}
    return Disk(settings, tmp_path / "state")


@pytest.fixture(params=["tmpfs", "file_limit"])
def disk(request):
    return request.getfixturevalue(request.param)


def padded(instance, size):
    return instance | {"metadata": {"padding": "x" * size}}


def fill(daemon, instance, sizes=(200_000, 10_000, 0)):
    """Submits ever smaller jobs until none fits, and returns their ids."""
    ids = []
    for size in sizes:
        while (response := daemon.post("/v1/jobs", padded(instance, size))).status != 503:
            ids.append(response.json["id"])
    assert len(ids) > 10
    return ids


def take_the_rest(folder):
    """As another program would."""
    with contextlib.suppress(OSError), (folder / "other").open("ab", buffering=0) as other:
        for _ in range(DISK_BYTES // 4096):
            other.write(bytes(4096))


@pytest.mark.parametrize("restart", [None, "stop", "kill"])
def test_deleting_clears_a_full_store(start_daemon, disk, restart):
    daemon = start_daemon(**disk.settings)
    ids = fill(daemon, small_instance())
    jobs = [daemon.wait(job_id) for job_id in ids]
    assert {job["state"] for job in jobs} == {"succeeded"}
    if restart:
        getattr(daemon, restart)()
    take_the_rest(disk.path)
    if restart:
        daemon.start()
    assert daemon.get("/readyz").status == 503
    assert daemon.post("/v1/solve", small_instance()).status == 200
    assert [daemon.job(job_id) for job_id in ids] == jobs
    assert {daemon.delete(f"/v1/jobs/{job_id}").status for job_id in ids} == {204}
    eventually(lambda: daemon.get("/readyz").status == 200)
    assert daemon.wait(daemon.submit(padded(small_instance(), 200_000)))["state"] == "succeeded"


def test_expiry_clears_a_full_store(start_daemon, disk):
    daemon = start_daemon(**disk.settings)
    # So many that expiring them all at once would overflow the log's reserve.
    fill(daemon, small_instance(), sizes=(6000,))
    daemon.stop()
    take_the_rest(disk.path)
    daemon.settings["max_retained_bytes"] = "1K"
    daemon.start()
    eventually(lambda: daemon.get("/v1/jobs").json["jobs"] == [])
    eventually(lambda: daemon.get("/readyz").status == 200)
    assert daemon.wait(daemon.submit(small_instance()))["state"] == "succeeded"


def test_queued_jobs_that_fill_the_store_still_run(start_daemon, disk):
    daemon = start_daemon(workers=1, quick_ms=0, result_ttl_ms=1, **disk.settings)
    daemon.wait_for_plan(blocker := daemon.submit(hard_instance()))
    fill(daemon, hard_instance(time_limit_ms=1), sizes=(100_000, 0))
    assert daemon.get("/readyz").status == 503
    daemon.post(f"/v1/jobs/{blocker}/cancel")
    eventually(lambda: daemon.get("/v1/jobs").json["jobs"] == [])
    assert daemon.metrics()['placer_jobs_finished_total{state="failed"}'] == 0
    eventually(lambda: daemon.get("/readyz").status == 200)


def test_a_store_with_no_room_to_migrate_opens(start_daemon, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "jobs.db")) as db:
        db.executescript((FIXTURES / "sqlite-1.sql").read_text())
        # The log is already longer than any file may grow, and this connection keeps it so.
        db.executescript(
            "PRAGMA journal_mode = WAL; UPDATE placer_usage SET probe = zeroblob(99999)"
        )
        db.executescript("BEGIN; SELECT count(*) FROM placer_jobs")
        daemon = start_daemon(state_dir=tmp_path, prefix=["prlimit", "--fsize=50000:"])
        page = daemon.get("/v1/jobs?limit=2").json
        assert len(daemon.get(f"/v1/jobs?cursor={page['next_cursor']}").json["jobs"]) == 3
        assert daemon.get("/readyz").status == 503
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
    eventually(lambda: daemon.get("/readyz").status == 200)
    assert daemon.wait(page["jobs"][0]["id"])["state"] == "succeeded"
    # It has migrated meanwhile, so a name is as safe as its job.
    daemon.submit(small_instance() | {"name": "late", "labels": {"a": "b"}})
    daemon.kill()
    daemon.prefix = ()
    assert [job["name"] for job in daemon.start().get("/v1/jobs?label=a=b").json["jobs"]] == [
        "late"
    ]
