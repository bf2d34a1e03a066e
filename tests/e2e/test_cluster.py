"""Several nodes on one PostgreSQL."""

import contextlib
import re
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import pytest
from harness import (
    ROOT,
    Daemon,
    eventually,
    hard_instance,
    random_instance,
    run_placerd,
    small_instance,
)
from load import Load, assert_valid_plan
from postgres import FIXTURES, CuttingProxy, TlsProxy, make_certificate, pgbouncer, sql

# The database's own record of every write that leaves a job ended.
AUDIT = """
CREATE TABLE endings (id text);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql AS
  $$ BEGIN INSERT INTO endings VALUES (new.id); RETURN NULL; END $$;
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON placer_jobs FOR EACH ROW
  WHEN (new.state > 1) EXECUTE FUNCTION note_ending();
"""


@pytest.fixture
def url(postgres):
    return postgres.new_store()


@pytest.fixture
def start_node(start_daemon, url):
    return partial(start_daemon, store=url, workers=1)


def test_any_node_answers_streams_and_cancels_any_job(start_node):
    api = start_node(role="api")
    tiny = api.submit(random_instance(20, 4))
    job_id = api.submit(hard_instance())
    events = api.events(job_id)
    assert next(events)[1]["state"] == "queued"
    assert api.job(tiny, wait_ms=50)["state"] == "queued"
    assert api.post("/v1/solve", small_instance()).status == 200

    worker = start_node(role="worker")
    assert worker.post("/v1/jobs", small_instance()).status == 404
    assert api.wait(tiny)["state"] == "succeeded"
    assert next(events)[1]["state"] == "running"
    name, plan = next(events)
    assert name == "plan"
    other = start_node(role="api")
    other.post(f"/v1/jobs/{job_id}/cancel")
    name, ended = list(events)[-1]
    assert (name, ended["state"]) == ("state", "cancelled")
    assert ended["result"]["value"] <= plan["value"]

    deleted = api.submit(hard_instance(time_limit_ms=250_000))
    api.wait_for_plan(deleted)
    assert other.delete(f"/v1/jobs/{deleted}").status == 204
    eventually(lambda: worker.metrics()["placer_solves_running"] == 0)
    assert [job["id"] for job in other.get("/v1/jobs").json["jobs"]] == [job_id, tiny]


def test_keys_and_the_queue_limit_hold_across_nodes(start_node):
    nodes = [start_node(role="api", max_queue=10) for _ in range(3)]

    def post_everywhere(headers):
        with ThreadPoolExecutor(12) as pool:
            post = partial(Daemon.post, path="/v1/jobs", body=small_instance(), headers=headers)
            return list(pool.map(post, nodes * 10))

    assert len({answer.json["id"] for answer in post_everywhere({"Idempotency-Key": "k"})}) == 1
    assert sorted(answer.status for answer in post_everywhere({})) == [202] * 9 + [429] * 21


def test_nodes_that_start_together_migrate_once(tmp_path, url):
    nodes = [Daemon(tmp_path / str(i), store=url, workers=1) for i in range(4)]
    try:
        with ThreadPoolExecutor(len(nodes)) as pool:
            list(pool.map(Daemon.start, nodes))
        assert sql(url, "SELECT version FROM placer_schema") == ["3"]
    finally:
        for node in nodes:
            node.close()


def test_a_paused_node_cannot_overwrite_the_retry(start_node, url):
    paused = start_node(lease_ms=1000)
    job_id = paused.submit(hard_instance())
    other = start_node(lease_ms=1000)
    saved = other.wait_for_plan(job_id)
    paused.process.send_signal(signal.SIGSTOP)
    eventually(lambda: other.job(job_id)["attempts"] > saved["attempts"])
    paused.process.send_signal(signal.SIGCONT)
    eventually(lambda: paused.logged("attempt_dropped"))
    job = paused.job(job_id)
    assert job["state"] in ("queued", "running")
    assert job["result"]["value"] <= saved["result"]["value"]


def test_a_node_frozen_in_mid_batch_does_not_keep_the_queue_locked(start_node, url):
    with CuttingProxy(url) as proxy:
        frozen = start_node(store=proxy.url, role="api", lease_ms=600_000)
        other = start_node(role="api", lease_ms=600_000)
        proxy.freeze_at("geofence")
        unanswered = frozen.send("POST", "/v1/jobs", small_instance())
        eventually(proxy.frozen.is_set)
        job_id = other.submit(small_instance())
        assert unanswered.getresponse().status == 503
        unanswered.close()
        assert sql(url, "SELECT id FROM placer_jobs") == [job_id]
        frozen.close()


def test_a_node_frozen_in_mid_renewal_loses_its_job(start_node, url):
    with CuttingProxy(url) as proxy:
        frozen = start_node(store=proxy.url, lease_ms=1000)
        job_id = frozen.submit(hard_instance(time_limit_ms=250_000))
        proxy.freeze_at(job_id)
        eventually(proxy.frozen.is_set)
        frozen.kill()
        other = start_node(lease_ms=1000)
        eventually(lambda: other.job(job_id)["attempts"] > 1)


def test_while_the_database_is_away(start_node, postgres):
    node = start_node()
    job_id = node.submit(hard_instance(time_limit_ms=700))
    with postgres.away():
        eventually(lambda: node.get("/readyz").status == 503)
        assert node.post("/v1/jobs", small_instance()).status == 503
        assert node.get(f"/v1/jobs/{job_id}").status == 503
        assert node.get("/healthz").status == 200
        assert node.post("/v1/solve", hard_instance(time_limit_ms=150)).status == 200
        eventually(lambda: node.metrics()["placer_solves_running"] == 0)
    eventually(lambda: node.get("/readyz").status == 200)
    job = node.wait(job_id)
    assert (job["state"], job["attempts"]) == ("succeeded", 1)
    assert urlsplit(postgres.url).password not in node.log


def test_three_nodes_under_load_and_every_fault(start_node, postgres, url):
    with CuttingProxy(url) as proxy:
        start = partial(start_node, lease_ms=1000, max_crashes=100)
        nodes = killed, paused, cut = start(), start(), start(store=proxy.url)
        sql(url, AUDIT)

        def go_on():
            before = len(load.acknowledged)
            eventually(lambda: len(load.acknowledged) >= before + 10)

        def busy(node):
            return node.metrics()["placer_solves_running"] > 0

        with Load(nodes, pause=0.04) as load:
            go_on()
            eventually(lambda: busy(killed))
            killed.kill()
            go_on()
            killed.start()

            instance = hard_instance(time_limit_ms=600)
            held = paused.submit(instance)
            paused.process.send_signal(signal.SIGSTOP)
            assert_valid_plan(instance, killed.wait(held)["result"])
            paused.process.send_signal(signal.SIGCONT)
            go_on()

            with postgres.away():
                eventually(lambda: killed.get("/readyz").status == 503)
            go_on()

            for cuts, tag in enumerate((b"INSERT 0 1", b"UPDATE 1"), start=1):
                eventually(lambda: cut.get("/readyz").status == 200)
                proxy.cut_after(tag)
                eventually(lambda cuts=cuts: proxy.cuts == cuts)
                go_on()

        eventually(lambda: paused.get("/readyz").status == 200)
        load.check(paused)
        eventually(lambda: sql(url, "SELECT count(*) FROM placer_jobs WHERE state < 2") == ["0"])
        assert sorted(sql(url, "TABLE endings")) == sorted(sql(url, "SELECT id FROM placer_jobs"))
        for node in nodes:
            node.close()


def test_polling_stands_in_for_notifications_behind_a_transaction_pooler(
    start_node, postgres, tmp_path
):
    with pgbouncer(postgres, tmp_path) as pooled:
        api, worker = start_node(store=pooled, role="api"), start_node(store=pooled, role="worker")
        with Load([api]) as load:
            eventually(lambda: len(load.acknowledged) >= 20)
        load.check(api)
        job_id = api.submit(hard_instance())
        api.wait_for_plan(job_id)
        api.post(f"/v1/jobs/{job_id}/cancel")
        assert api.wait(job_id)["state"] == "cancelled"
        for node in (api, worker):
            assert not node.logged("store_failed")
            assert ["LISTEN" in line["detail"] for line in node.logged("store_pooled")] == [True]
            node.close()


def test_a_paused_pooler_holds_up_neither_a_start_nor_a_stop(start_node, postgres, tmp_path):
    with pgbouncer(postgres, tmp_path) as pooled:
        console = pooled.rpartition("/")[0] + "/pgbouncer"
        start_node(store=pooled).close()
        sql(console, "PAUSE")
        node = start_node(store=pooled)
        assert "did not answer" in node.logged("store_failed")[0]["cause"]
        assert node.get("/readyz").status == 503
        assert node.post("/v1/solve", small_instance()).status == 200
        # Let in, and waiting for its first query.
        eventually(lambda: any("|waiting|" in row for row in sql(console, "SHOW CLIENTS")))
        node.stop()


def test_a_node_waits_for_a_database_that_is_down_at_its_start(start_node, postgres):
    with postgres.away():
        node = start_node()
        assert "Connection refused" in node.logged("store_failed")[0]["cause"]
        assert node.get("/readyz").status == 503
        assert node.get("/v1/jobs").status == 503
        assert node.post("/v1/solve", small_instance()).status == 200
    eventually(lambda: node.get("/readyz").status == 200)
    assert node.wait(node.submit(small_instance()))["state"] == "succeeded"
    assert not node.logged("store_pooled")


@pytest.mark.parametrize(
    ("obstacle", "remedy", "cause"),
    [
        ("CONNECTION LIMIT 0", "CONNECTION LIMIT -1", "too many connections"),
        ("SET default_transaction_read_only = on", "RESET ALL", "read-only"),
    ],
)
def test_a_node_waits_for_a_server_that_cannot_take_it_yet(
    start_node, postgres, obstacle, remedy, cause
):
    database = urlsplit(postgres.new_database())
    name = database.path[1:]
    role = f"CREATE ROLE {name} LOGIN PASSWORD 'word'; ALTER ROLE {name} {obstacle}"
    sql(postgres.url, f"{role}; ALTER DATABASE {name} OWNER TO {name}")
    address = f"127.0.0.1:{database.port}/{name}?target_session_attrs=read-write"
    node = start_node(store=f"postgresql://{name}:word@{address}")
    assert cause in node.logged("store_failed")[0]["cause"]
    assert node.get("/readyz").status == 503
    sql(postgres.url, f"ALTER ROLE {name} {remedy}")
    eventually(lambda: node.get("/readyz").status == 200)


@pytest.mark.parametrize("earlier", [None, "postgres-1.sql"])
def test_a_database_that_publishes_all_its_tables(start_node, postgres, earlier):
    url = postgres.new_database()
    if earlier:
        sql(url, (FIXTURES / earlier).read_text())
    sql(url, "CREATE PUBLICATION everything FOR ALL TABLES")
    node = start_node(store=url)
    assert len(node.get("/v1/jobs").json["jobs"]) == (5 if earlier else 0)
    # With nothing else to write, only the probe can make it ready again.
    eventually(lambda: sql(url, "SELECT count(*) FROM placer_jobs WHERE state < 2") == ["0"])
    sql(
        url,
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND application_name = 'placerd'",
    )
    eventually(lambda: node.logged("store_recovered"))
    job = node.wait(node.submit(small_instance()))
    assert node.delete(f"/v1/jobs/{job['id']}").status == 204


def test_a_cursor_works_on_any_node(start_node):
    one, other = start_node(), start_node()
    older, _ = one.submit(small_instance()), one.submit(small_instance())
    cursor = one.get("/v1/jobs?limit=1").json["next_cursor"]
    assert [job["id"] for job in other.get(f"/v1/jobs?cursor={cursor}").json["jobs"]] == [older]


def test_a_reply_that_ends_in_a_full_tls_record_does_not_stall(start_node, url, tmp_path):
    direct = start_node()
    for _ in range(24):
        direct.wait(direct.submit(random_instance(20, 4)))
    with TlsProxy(url, *make_certificate(tmp_path)) as proxy:
        node = start_node(store=proxy.url, role="api")
        # Part of a row is in libpq's buffer when that record comes, so the record does not fit.
        for limit in range(20, 25):
            assert len(node.get(f"/v1/jobs?limit={limit}").json["jobs"]) == limit
        assert node.metrics()["placer_store_failures_total"] == 0
        node.close()


def test_the_manuals_url_works_for_a_user_without_a_home(start_node, postgres, tmp_path):
    certificate, key = make_certificate(tmp_path)
    postgres.offer_tls(certificate, key)
    server = urlsplit(postgres.new_database())
    manual = (ROOT / "docs/deployment.md").read_text()
    url = re.search(r"(?m)^PLACER_STORE=(.*)", manual)[1]
    url = url.replace("PASSWORD", server.password)
    url = url.replace("db.internal/placer", f"localhost:{server.port}{server.path}")
    url = url.replace("/etc/placer/database-ca.crt", str(certificate))
    node = start_node(store=None, env={"PLACER_STORE": url, "HOME": "/nonexistent"})
    assert node.wait(node.submit(small_instance()))["state"] == "succeeded"
    encrypted = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
    assert sql(url, encrypted + "WHERE application_name = 'placerd'") == ["t"]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("postgresql://placer:hunter2@{address}/postgres", "password authentication failed"),
        ("postgresql://placer:{password}@{address}/missing", '"missing" does not exist'),
        ("postgresql://placer@{address}/postgres", "no password supplied"),
        ("postgresql://placer:hunter2@{address}/postgres?sslmode=on", "invalid sslmode"),
        ("postgresql://placer:x@hunter2@{address}/postgres", "not of the form"),
        ("postgresql://placer:hunter2/x@{address}/postgres", "not of the form"),
        ("postgresql://placer:hunter2%zz@{address}/postgres", "not of the form"),
        ("postgresql://placer:hunter2@{address}/postgres?colour=red", "not of the form"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(postgres, template, cause):
    right = urlsplit(postgres.url)
    wrong = template.format(address=f"127.0.0.1:{right.port}", password=right.password)
    done = run_placerd("--listen=127.0.0.1:0", "--store", wrong)
    assert done.returncode != 0
    assert cause in done.stderr
    for secret in ("hunter2", right.password):
        assert secret not in done.stdout + done.stderr


def test_copying_an_sqlite_store(start_daemon, start_node, url, tmp_path):
    old = start_daemon(workers=1)
    key = {"Idempotency-Key": "kept"}
    named = small_instance() | {"name": "né", "labels": {"a": "b"}}
    ended = old.wait(old.submit(named, headers=key))
    running, queued = old.submit(hard_instance()), old.submit(hard_instance(work_limit=1000))
    copy = partial(run_placerd, "--copy-jobs", "--store", url, "--state-dir")
    assert "in use" in copy(old.state_dir).stderr
    assert copy(tmp_path / "misspelt").returncode != 0
    old.kill()
    for _ in range(2):
        assert copy(old.state_dir).returncode == 0

    node = start_node(workers=2)
    assert [job["id"] for job in node.get("/v1/jobs").json["jobs"]] == [
        queued,
        running,
        ended["id"],
    ]
    assert node.job(ended["id"]) == ended
    assert [job["name"] for job in node.get("/v1/jobs?label=a=b").json["jobs"]] == ["né"]
    assert node.submit(named, headers=key) == ended["id"]
    assert node.wait(queued)["state"] == "succeeded"
    assert node.logged("job_ended")[0]["request"] == old.logged("job_accepted")[-1]["request"]
    eventually(lambda: node.job(running)["attempts"] == 2)


def test_copying_a_store_of_release_1_0(start_node, url, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "jobs.db")) as db:
        db.executescript((FIXTURES / "sqlite-1.sql").read_text())
    assert run_placerd("--copy-jobs", "--store", url, "--state-dir", tmp_path).returncode == 0
    node = start_node()
    jobs = node.get("/v1/jobs").json["jobs"]
    assert [(job["name"], job["size"]) for job in jobs] == [(None, None)] * 5
    assert node.wait(jobs[0]["id"])["state"] == "succeeded"
    assert node.submit(small_instance(), headers={"Idempotency-Key": "kept"}) == jobs[-1]["id"]
