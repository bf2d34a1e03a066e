"""The commands that talk to a daemon."""

import contextlib
import json
import socket
import sqlite3

import pytest
from cli_support import EXAMPLES, Terminal, on_terminal, placer, placer_json, saved
from harness import eventually, hard_instance, small_instance
from scripted import scripted
from test_http_access import make_certificate


def test_a_job_from_submission_to_plan(daemon, tmp_path):
    env = {"PLACER_URL": daemon.url + "/"}
    job_id = placer("submit", "-", stdin=small_instance(), env=env).stdout.strip()
    picture = tmp_path / "plan.svg"
    shown = placer("wait", job_id, "--svg", picture, env=env).stdout
    assert f"{job_id} succeeded" in shown
    assert "latency     7.3" in shown
    assert "geofence" in picture.read_text()
    assert placer_json("status", job_id, env=env) == daemon.job(job_id)
    assert daemon.get(f"/v1/jobs/{job_id}/instance").json == small_instance()


def test_a_table_gets_the_same_plan_here_and_there(daemon):
    words = [EXAMPLES / "counters.csv", "--objective=latency", "--processors=edge,cloud:8"]
    job = placer_json("submit", *words, "--wait", "--url", daemon.url)
    assert job["result"]["placement"] == placer_json("solve", *words)["placement"]


def test_a_tables_charset_and_warnings_reach_a_job_that_was_queued(start_daemon):
    table = "Отчёт\nname,selectivity,cost\nотбор,0.5,1\n".encode("windows-1251")
    headers = {"Content-Type": 'text/csv; header=present; Charset="windows-1251"'}
    daemon = start_daemon(workers=1)
    blocker = daemon.submit(hard_instance())
    daemon.wait_for_plan(blocker)
    # A frontier with a long limit has to wait for the one worker.
    query = "objective=period&processors=p&frontier_points=2&time_limit_ms=60000"
    job_id = daemon.post(f"/v1/jobs?{query}", table, headers=headers).json["id"]
    assert daemon.job(job_id)["state"] == "queued"
    daemon.delete(f"/v1/jobs/{blocker}")
    result = daemon.wait(job_id)["result"]
    assert result["placement"][0]["services"] == ["отбор"]
    assert [warning["code"] for warning in result["warnings"]] == ["row_left_out"]
    assert 'warning: row 1 ("Отчёт")' in placer("wait", job_id, "--url", daemon.url).stderr


@pytest.mark.parametrize("flags", [[], ["--json"], ["--wait"]])
def test_a_submission_shows_its_warnings_once(daemon, flags):
    words = ["submit", "-", "--objective=period", "--processors=p", "--url", daemon.url, *flags]
    assert placer(*words, stdin="layer,time\na,1\n").stderr.count("every selectivity is 1") == 1


def test_waiting_is_judged_by_the_jobs_end(daemon):
    env = {"PLACER_URL": daemon.url}
    words = ["submit", "-", "--max-latency", 1, "--wait"]
    job = placer_json(*words, stdin=small_instance(), env=env, status=4)
    assert "infeasible" in placer("status", job["id"], env=env).stdout


def test_giving_up_leaves_the_job_and_cancel_ends_it(daemon):
    job_id = daemon.submit(hard_instance())
    daemon.wait_for_plan(job_id)
    env = {"PLACER_URL": daemon.url}
    placer("wait", job_id, "--timeout", 0.2, env=env, status=7)
    with Terminal("wait", job_id, env=env) as terminal:
        terminal.expect(r"period [\d.]+ · bound")
        terminal.interrupt()
        screen = terminal.finish(status=130)
    assert "◀ bottleneck" in screen
    assert daemon.job(job_id)["state"] == "running"
    job = placer_json("cancel", job_id, env=env)
    assert job["state"] == "cancelled"
    assert job["result"]["status"] == "feasible"


def test_waiting_outlasts_a_restart(daemon):
    job_id = daemon.submit(hard_instance())
    with Terminal("wait", job_id, "--url", daemon.url) as terminal:
        terminal.expect(r"period [\d.]+ · bound")
        daemon.settings["listen"] = f"127.0.0.1:{daemon.port}"
        daemon.stop()
        daemon.start()
        daemon.post(f"/v1/jobs/{job_id}/cancel")
        assert f"{job_id} cancelled" in terminal.finish()


def refusals(daemon, status):
    return [line for line in daemon.logged("request") if line["status"] == status]


def fill_queue(daemon):
    """The ids of a running job and a queued one."""
    running = daemon.submit(hard_instance())
    daemon.wait_for_plan(running)
    return running, daemon.submit(hard_instance())


def test_a_submission_waits_for_room_in_the_queue(start_daemon, tmp_path):
    daemon = start_daemon(workers=1, max_queue=1)
    earlier = fill_queue(daemon)
    with Terminal("submit", saved(tmp_path, hard_instance()), "--url", daemon.url) as terminal:
        eventually(lambda: refusals(daemon, 429))
        daemon.post(f"/v1/jobs/{earlier[1]}/cancel")
        job_id = terminal.finish().strip()
    assert {job["id"] for job in daemon.get("/v1/jobs").json["jobs"]} == {*earlier, job_id}


def test_a_retry_is_never_sooner_than_the_daemon_asks(start_daemon):
    daemon = start_daemon(workers=1, max_queue=1)
    fill_queue(daemon)
    asked = daemon.post("/v1/jobs", hard_instance()).headers["Retry-After"]
    words = ["submit", "-", "--url", daemon.url, "--timeout", asked, "--json"]
    refused = placer(*words, stdin=hard_instance(), status=6)
    assert json.loads(refused.stdout)["code"] == "queue_full"
    daemon.stop()
    assert len(refusals(daemon, 429)) == 2


def test_a_submission_outlasts_an_overload(start_daemon, tmp_path):
    daemon = start_daemon(max_body_bytes="1M", max_buffered_bytes="1M")
    path = saved(tmp_path, small_instance() | {"metadata": {"notes": "x" * 100_000}})
    with daemon.socket() as holder:
        head = b"POST /v1/solve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1048576\r\n\r\n"
        holder.sendall(head + b" " * 1_048_570)
        eventually(lambda: daemon.metrics()["placer_http_buffered_bytes"] == 1_048_570)
        with Terminal("submit", path, "--wait", "--url", daemon.url) as terminal:
            eventually(lambda: refusals(daemon, 503))
            holder.close()
            assert "latency 7.3" in terminal.finish()
    assert len(daemon.get("/v1/jobs").json["jobs"]) == 1


def test_a_search_with_neither_plan_nor_proof_has_its_own_status(daemon):
    words = ["-", "--work-limit", 1]
    instance = hard_instance()
    early = placer_json("solve", *words, stdin=instance)
    words += ["--max-period", (early["lower_bound"] + early["value"]) / 2]
    assert placer_json("solve", *words, stdin=instance, status=5)["status"] == "unknown"
    remote = placer("submit", *words, "--wait", "--url", daemon.url, stdin=instance, status=5)
    assert "stopped at the work limit" in remote.stdout


def test_the_list_follows_pages_up_to_its_limit(daemon):
    ids = [daemon.submit(small_instance()) for _ in range(105)]
    env = {"PLACER_URL": daemon.url}
    jobs = placer_json("list", "--limit", 103, env=env)["jobs"]
    assert [job["id"] for job in jobs] == ids[::-1][:103]
    assert len(placer("list", env=env).stdout.splitlines()) == 1 + 20
    assert placer_json("list", "--state", "failed", env=env)["jobs"] == []


def test_names_and_labels_from_submit_to_list(daemon):
    env = {"PLACER_URL": daemon.url}
    words = ["--name", "007 \x1b[2J", "--label", "a=1&b", "--label=c=x=y", "--wait"]
    job = placer_json("submit", "-", *words, stdin=small_instance(), env=env)
    assert (job["name"], job["labels"]) == ("007 \x1b[2J", {"a": "1&b", "c": "x=y"})
    daemon.submit(small_instance() | {"labels": {"c": "x=y"}})
    _, row = placer("list", "--label=a=1&b", "--label=c=x=y", env=env).stdout.splitlines()
    assert row.split()[:2] == [job["id"], "succeeded"]
    assert row.split()[3:] == ["optimal", "7.3", "0%", "FAC-LAT", "2x2", "007", "\\u001b[2J"]
    shown = placer("status", job["id"], env=env).stdout
    assert "name        007 \\u001b[2J\nlabel       a=1&b\n" in shown
    assert "KEY=VALUE" in placer("list", "--label", "a", env=env, status=2).stderr
    assert "16" in placer("list", *["--label=a=b"] * 17, env=env, status=2).stderr


def test_the_largest_labels_take_about_the_room_that_they_are_charged(daemon):
    labels = "&".join(f"label={n:064}={'v' * 256}" for n in range(16))
    for _ in range(30):
        assert daemon.post(f"/v1/jobs?wait_ms=5000&{labels}", small_instance()).status == 200
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "jobs.db")) as db:
        [(charged, used)] = db.execute(
            "SELECT bytes, (page_count - freelist_count) * page_size "
            "FROM placer_usage, pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
    assert used < 1.5 * charged


def test_a_unique_prefix_stands_for_an_id(daemon):
    env = {"PLACER_URL": daemon.url}
    ids = ["abcd" + digit * 28 for digit in "01"]
    renamed = [(wanted, daemon.wait(daemon.submit(small_instance()))["id"]) for wanted in ids]
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "jobs.db")) as db, db:
        db.executemany("UPDATE placer_jobs SET id = ? WHERE id = ?", renamed)
    for command in ("status", "wait", "cancel"):
        assert placer_json(command, "abcd1", env=env)["id"] == ids[1]
    for command in ("status", "wait", "cancel", "delete"):
        for short in ("abc", ""):
            assert "too short" in placer(command, short, env=env, status=6).stderr
    assert placer_json("status", "abc", env=env, status=6)["code"] == "not_found"
    refusal = placer("delete", "abcd", env=env, status=2).stderr
    assert all(word in refusal for word in ("ambiguous", *ids))
    assert placer("delete", "abcd0", env=env).stdout == ""
    assert placer_json("delete", "abcd0", env=env, status=6)["code"] == "not_found"
    assert placer_json("status", "abcd", env=env)["id"] == ids[1]
    placer("delete", ids[1], env=env)
    assert daemon.get("/v1/jobs").json["jobs"] == []


def test_a_delete_of_unknown_outcome_takes_404_for_success():
    job_id, gone = "a" * 32, (404, {"detail": "No such job."})
    for first, status in ((None, 0), ((503, {}), 0), ((429, {}), 6)):
        with scripted(first, gone) as url:
            placer("delete", job_id, "--url", url, status=status)
    with scripted((200, {"jobs": [{"id": job_id}]}), None, gone) as url:
        placer("delete", "aaaa", "--url", url)


def test_a_daemon_that_knows_no_prefixes_is_explained():
    with scripted((400, {"detail": 'This route has no query parameter "id_prefix".'})) as url:
        assert "needs the whole id" in placer("status", "abcd", "--url", url, status=6).stderr


def test_the_list_fits_a_terminal(daemon):
    daemon.wait(daemon.submit(small_instance() | {"name": "n" * 256}))
    for columns in (70, 80):
        screen = on_terminal("list", "--url", daemon.url, columns=columns)
        assert max(map(len, screen.splitlines())) <= columns
    assert "n" * 5 not in on_terminal("list", "--url", daemon.url, columns=40)
    assert "n" * 256 in placer("list", "--url", daemon.url).stdout
    assert "CREATED" in on_terminal("list", "--url", daemon.url, columns=100)


def test_a_key_makes_one_job(daemon):
    words = ["submit", "-", "--idempotency-key", "nightly", "--url", daemon.url]
    first = placer(*words, stdin=small_instance()).stdout
    assert placer(*words, stdin=small_instance()).stdout == first
    placer(*words, stdin=small_instance(seed=1), status=3)


def test_the_order_of_labels_is_no_part_of_a_request(daemon):
    def submit(*flags):
        words = ["submit", "-", "--idempotency-key=k", "--url", daemon.url, *flags]
        return placer_json(*words, stdin=small_instance())

    job = submit("--label=ab=1", "--label=a=9", "--name=n", "--label=a=2")
    assert job["labels"] == {"a": "2", "ab": "1"}
    assert submit("--name=n", "--label=a=2", "--label=ab=1")["id"] == job["id"]


def test_a_token_comes_from_a_flag_or_the_environment(start_daemon, tmp_path):
    token = "0123456789abcdef0123"
    (tmp_path / "tokens").write_text(f"planner {token}\n")
    env = {"PLACER_URL": start_daemon(tokens_file=tmp_path / "tokens").url}
    assert "PLACER_TOKEN" in placer("list", env=env, status=6).stderr
    placer("list", "--token", token, env=env | {"PLACER_TOKEN": "wrong"})
    placer("list", env=env | {"PLACER_TOKEN": token})
    assert "one line" in placer("list", "--token", "a\r\nb: c", env=env, status=2).stderr


def test_a_certificate_must_be_trusted(start_daemon, tmp_path):
    context = make_certificate(tmp_path)
    daemon = start_daemon(tls=context, tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem")
    assert "certificate" in placer("list", "--url", daemon.url, status=6).stderr
    placer("list", "--url", daemon.url, "--ca-file", tmp_path / "cert.pem")


def test_the_daemons_refusals_are_passed_on(daemon):
    env = {"PLACER_URL": daemon.url}
    missing = placer("status", "no such?job", "--json", env=env, status=6)
    assert json.loads(missing.stdout)["code"] == "not_found"
    too_long = placer("submit", "-", stdin=small_instance(time_limit_ms=1e9), env=env, status=3)
    assert "/options/time_limit_ms" in too_long.stderr


def test_an_absent_daemon_is_named_without_its_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        message = placer("list", "--url", f"http://me:secret@{address}", status=6).stderr
    assert address in message
    assert "secret" not in message


@pytest.mark.parametrize("flag", ["--url=file:///", "--timeout=soon", "--limit=0"])
def test_a_bad_flag_is_a_usage_error(daemon, flag):
    placer("list", flag, env={"PLACER_URL": daemon.url}, status=2)
