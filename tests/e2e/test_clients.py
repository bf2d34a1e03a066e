"""The Python client, and a TypeScript client generated from the API, against the real daemon."""

import asyncio
import contextlib
import errno
import gc
import http.client
import http.server
import json
import os
import pickle
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from harness import PATIENCE_SECONDS, ROOT, eventually, hard_instance, paid_instance, small_instance
from placer_client import (
    ApiError,
    AsyncClient,
    Call,
    Client,
    Evaluation,
    Job,
    Result,
    Stage,
    Unreachable,
    WaitTimeout,
    passes,
)
from placer_client import client as client_module
from placer_client.async_connections import MOST_AT_ONCE
from scripted import scripted
from test_http_access import make_certificate


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Records the client's pauses between attempts, and shortens them."""
    asked = []

    def sleep(seconds):
        asked.append(seconds)
        time.sleep(0.01)

    async def async_sleep(seconds):
        sleep(seconds)

    monkeypatch.setattr(asyncio, "sleep", async_sleep)
    clock = SimpleNamespace(sleep=sleep, monotonic=time.monotonic)
    monkeypatch.setattr(client_module, "time", clock)
    monkeypatch.delenv("PLACER_TOKEN", raising=False)
    return asked


@pytest.fixture(params=["Client", "AsyncClient"])
def either(request):
    """Makes clients of each kind, which the test calls alike."""
    loop = asyncio.new_event_loop()
    made = []

    class Blocking:
        def __init__(self, client):
            self.client = client

        def __getattr__(self, name):
            method = getattr(self.client, name)
            return lambda *args, **named: loop.run_until_complete(method(*args, **named))

    def make(*args, **named):
        is_async = request.param == "AsyncClient"
        made.append((AsyncClient if is_async else Client)(*args, **named))
        return Blocking(made[-1]) if is_async else made[-1]

    yield make
    for client in made:
        client.close()
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.run_until_complete(loop.shutdown_default_executor())
    loop.close()


@contextlib.contextmanager
def losing_answers(daemon, count):
    """A proxy that passes every POST on, and hangs up in place of the first `count` answers."""
    lost = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {k: v for k, v in self.headers.items() if k != "Host"}
            answer = daemon.post(self.path, body, headers=headers)
            if len(lost) < count:
                lost.append(answer.json)
                return
            self.send_response(answer.status)
            self.end_headers()
            self.wfile.write(answer.body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", lost
        finally:
            proxy.shutdown()


def test_submit_and_wait(either, daemon):
    client = either(daemon.url + "/")
    job = client.wait(client.submit(small_instance())["id"])
    assert (job["state"], job["result"]["value"]) == ("succeeded", pytest.approx(7.3))
    assert client.submit(small_instance(), wait=PATIENCE_SECONDS)["state"] == "succeeded"


def test_the_types_name_what_the_daemon_sends(daemon):
    client = Client(daemon.url)
    instance = small_instance(explain=True, frontier_points=2)
    instance["current_plan"] = [{"processor": "cloud", "services": ["classify", "geofence"]}]
    job = client.wait(client.submit(instance)["id"])
    result = client.solve(instance)
    evaluation = client.evaluate(instance)
    assert evaluation["latency"] == pytest.approx(10 + 6 + 0.25 + 0.1)
    assert set(job) == set(Job.__annotations__)
    assert set(result) <= set(Result.__annotations__)
    assert set(result["placement"][0]) == Stage.__required_keys__
    assert set(evaluation) == Evaluation.__required_keys__

    result = client.solve(paid_instance())
    assert set(result) <= set(Result.__annotations__)
    assert set(result["placement"][0]) == set(Stage.__annotations__)
    assert set(result["calls"][0]) == set(Call.__annotations__)
    assert set(client.evaluate(paid_instance() | {"time_unit": "s"})) == set(
        Evaluation.__annotations__
    )


def test_outcomes_become_a_sample():
    assert passes(iter([True, False, None, 1, 0])) == "10010"
    for unclear in ("false", float("nan"), 0.5):
        with pytest.raises(ValueError, match=f"not {unclear!r}"):
            passes([True, unclear])


def test_a_wait_can_time_out_and_a_cancel_keeps_the_best_plan(either, daemon):
    client = either(daemon.url)
    job_id = client.submit(hard_instance())["id"]
    daemon.wait_for_plan(job_id)
    with pytest.raises(WaitTimeout, match="still running") as timeout:
        client.wait(job_id, timeout=0.05)
    client.cancel(job_id)
    job = client.wait(job_id)
    assert job["state"] == "cancelled"
    assert job["result"]["value"] <= timeout.value.job["result"]["value"]


def test_an_argument_of_the_wrong_kind_is_explained(either, daemon):
    client = either(daemon.url)
    for call in (client.solve, client.evaluate, client.submit):
        with pytest.raises(TypeError, match="an instance is a dict"):
            call(json.dumps(small_instance()))
    with pytest.raises(TypeError, match="the job's id"):
        client.wait(client.submit(small_instance()))


def test_a_refusal_names_the_field_and_is_not_retried(either, daemon, pauses):
    instance = small_instance()
    instance["services"][1]["selectivity"] = -1
    with pytest.raises(ApiError, match="/services/1/selectivity: must be") as refusal:
        either(daemon.url).submit(instance)
    assert (refusal.value.status, refusal.value.code) == (422, "invalid_instance")
    assert pauses == []


def test_an_id_stays_within_its_path(either, daemon):
    with pytest.raises(ApiError) as refusal:
        either(daemon.url).get("../../healthz?é")
    assert refusal.value.status in (400, 404)


def test_a_lost_answer_makes_no_second_job(either, daemon):
    with losing_answers(daemon, 2) as (url, lost):
        job = either(url).submit(small_instance())
    assert [answer["id"] for answer in lost] == [job["id"]] * 2
    assert len(daemon.get("/v1/jobs").json["jobs"]) == 1


def test_a_delete_of_unknown_outcome_takes_404_for_success(either):
    gone = (404, {"detail": "No such job."})
    for doubt in (None, (503, {})):
        with scripted(doubt, gone, doubt, gone) as url:
            client = either(url)
            client.delete("on a new connection")
            client.delete("on a kept one")
    with scripted((429, {}), gone, None, gone) as url:
        client = either(url)
        for call in (client.delete, client.get):
            with pytest.raises(ApiError, match="No such job"):
                call("a")


def test_a_key_of_ones_own_finds_the_job_again(either, daemon):
    def submit(key):
        return either(daemon.url).submit(small_instance(), idempotency_key=key)["id"]

    assert submit("query-1") == submit("query-1") != submit("query-2")


def test_a_full_queue_is_retried_no_sooner_than_it_asks(either, start_daemon, pauses):
    daemon = start_daemon(workers=1, max_queue=1)
    daemon.wait_for_plan(daemon.submit(hard_instance()))
    daemon.submit(hard_instance())
    asked = int(daemon.post("/v1/jobs", hard_instance()).headers["Retry-After"])
    with pytest.raises(ApiError, match="429 queue_full"):
        either(daemon.url, retries=2).submit(hard_instance())
    assert len(pauses) == 2
    assert min(pauses) >= asked > 0


def test_an_absent_daemon_is_named_after_growing_pauses(either, pauses):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listening.getsockname()[1]}"
        with pytest.raises(Unreachable, match=url):
            either(url, retries=4).solve(small_instance())
    assert len(pauses) == 4
    assert pauses == sorted(pauses)


@pytest.fixture
def connects(monkeypatch):
    """Records each connection that is opened."""
    opened = []
    connect = socket.socket.connect

    def record(sock, address):
        opened.append(address)
        connect(sock, address)

    monkeypatch.setattr(socket.socket, "connect", record)
    return opened


def test_connections_are_kept_and_never_shared(daemon, connects):
    def solve(size):
        return client.solve(small_instance() | {"input_size": size})["value"]

    with Client(daemon.url) as client:
        assert [solve(1), solve(2)] == pytest.approx([7.3, 14.6])
        assert len(connects) == 1
        with ThreadPoolExecutor(4) as threads:
            values = list(threads.map(solve, range(1, 101)))
        assert values == pytest.approx([7.3 * size for size in range(1, 101)])
        assert len(connects) <= 4
        assert pickle.loads(pickle.dumps(client)).solve(small_instance())["status"] == "optimal"


def test_a_forked_child_opens_its_own_connection(daemon, connects):
    client = Client(daemon.url)
    client.solve(small_instance())
    if (child := os.fork()) == 0:
        try:
            client.solve(small_instance())
        finally:
            os._exit(len(connects))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
    client.solve(small_instance())
    assert len(connects) == 1


def test_a_connection_that_the_daemon_closed_costs_no_retry(either, daemon):
    client = either(daemon.url, retries=0)
    client.solve(small_instance())
    daemon.stop()
    daemon.settings["listen"] = f"127.0.0.1:{daemon.port}"
    daemon.start()
    assert client.solve(small_instance())["status"] == "optimal"


def test_one_deadline_covers_all_the_retries(either, pauses):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(Unreachable, match="timed out"):
            either(url, retries=10**6, timeout=3600).solve(small_instance(), deadline=0.05)
    assert pauses == []
    with pytest.raises(Unreachable, match=f"could not connect: .Errno {errno.ECONNREFUSED}"):
        either(url, retries=10**6).get("any", deadline=0.5)
    assert max(pauses, default=0) < 0.5


def test_the_async_client_leaves_the_loop_free(daemon):
    async def main():
        async with AsyncClient(daemon.url) as client:
            hard = (await client.submit(hard_instance()))["id"]
            waiting = asyncio.create_task(client.wait(hard))
            assert (await client.solve(small_instance()))["value"] == pytest.approx(7.3)
            assert (await client.evaluate(paid_instance()))["violations"] == []
            with pytest.raises(WaitTimeout):
                await client.wait(hard, timeout=0.01)
            await client.cancel(hard)
            assert (await waiting)["state"] == "cancelled"
            with pytest.raises(ApiError, match="404"):
                await client.get("0" * 8)

    asyncio.run(main())


def test_async_calls_share_a_bounded_number_of_kept_connections(daemon, connects):
    client = AsyncClient(daemon.url)

    async def solve(size):
        return (await client.solve(small_instance() | {"input_size": size}))["value"]

    async def main():
        assert [await solve(1), await solve(2)] == pytest.approx([7.3, 14.6])
        assert len(connects) == 1
        sizes = range(1, 3 * MOST_AT_ONCE)
        assert await asyncio.gather(*map(solve, sizes)) == pytest.approx([7.3 * n for n in sizes])
        assert len(connects) == MOST_AT_ONCE

    for _ in range(2):  # The second loop cannot use the connections of the first.
        connects.clear()
        asyncio.run(main())
    client.close()


def test_a_crowd_of_waits_holds_up_no_other_call_and_no_timeout(daemon):
    async def main():
        async with AsyncClient(daemon.url) as client:
            hard = daemon.submit(hard_instance())
            waits = asyncio.gather(*(client.wait(hard) for _ in range(MOST_AT_ONCE + 1)))
            with pytest.raises(Unreachable, match="timed out"):
                await asyncio.create_task(client.get(hard, wait=60, deadline=0.1))
            with pytest.raises(WaitTimeout):
                await client.wait(hard, timeout=0.1)
            await client.cancel(hard, deadline=15)  # A long poll takes 20 s.
            assert {job["state"] for job in await waits} == {"cancelled"}

    asyncio.run(main())


def test_the_wait_for_a_turn_is_no_part_of_the_timeout(daemon):
    async def main():
        async with AsyncClient(daemon.url, retries=0, timeout=2) as client:
            hard = daemon.submit(hard_instance())
            slow = [client.get(hard, wait=2.2) for _ in range(MOST_AT_ONCE)]
            jobs = await asyncio.gather(*slow, client.get(hard, wait=0.01))
            assert {job["state"] for job in jobs} == {"running"}

    asyncio.run(main())


def test_no_moment_of_a_cancellation_loses_it():
    async def cancel_after(url, turns):
        call = asyncio.create_task(AsyncClient(url, timeout=10).get("any"))
        loop = asyncio.get_running_loop()
        for _ in range(turns):
            loop.call_soon((turn := loop.create_future()).set_result, None)
            await turn
        call.cancel()
        await asyncio.wait([call], timeout=5)
        return call.cancelled()

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert all(asyncio.run(cancel_after(url, turns)) for turns in range(15))


def test_async_sockets_go_with_their_client_or_their_loop(daemon):
    def files():
        return len(os.listdir("/proc/self/fd"))

    async def drop_clients():
        before = files()
        for _ in range(30):
            await AsyncClient(daemon.url).solve(small_instance())
        assert files() <= before + 2

    gc.collect()
    before, kept = files(), AsyncClient(daemon.url)
    asyncio.run(drop_clients())
    asyncio.run(kept.solve(small_instance()))
    assert files() == before


def test_each_thread_keeps_its_own_async_connection(daemon, connects):
    client = AsyncClient(daemon.url)

    async def solve_often():
        return [(await client.solve(small_instance()))["status"] for _ in range(50)]

    with ThreadPoolExecutor(2) as threads:
        assert (
            list(threads.map(asyncio.run, [solve_often(), solve_often()])) == [["optimal"] * 50] * 2
        )
    assert len(connects) == 2


def test_cancelling_an_async_solve_stops_it(start_daemon):
    daemon = start_daemon(workers=1)

    def until_running(count):
        eventually(lambda: daemon.metrics()["placer_solves_running"] == count)

    async def main():
        async with AsyncClient(daemon.url) as client:
            solving = asyncio.create_task(client.solve(hard_instance(time_limit_ms=300_000)))
            await asyncio.to_thread(until_running, 1)
            solving.cancel()
            await asyncio.to_thread(until_running, 0)
            assert (await client.solve(small_instance()))["value"] == pytest.approx(7.3)

    asyncio.run(main())


OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def test_a_reply_may_be_framed_as_a_proxy_likes(either):
    replies = (
        CHUNKED + b'3;note\r\n{"i\r\nA\r\nd": "abc"}\r\n0\r\nTrailer: yes\r\n\r\n',
        b"HTTP/1.1 100 Continue\r\n\r\n" + OK + b'content-length: 13\r\n\r\n{"id": "abc"}',
        OK + b'Connection: close\r\nContent-Length: 13\r\n\r\n{"id": "abc"}',
        b'HTTP/1.0 200 OK\r\n\r\n{"id": "abc"}',
    )
    with scripted(*replies) as url:
        client = either(url, retries=0)
        assert [client.get("abc") for _ in replies] == [{"id": "abc"}] * len(replies)


@pytest.mark.parametrize(
    "reply",
    [
        b"SSH-2.0-OpenSSH\r\n\r\n",
        OK + b"Content-Length: 99\r\n\r\n{}",
        OK + b"Long: " + b"x" * 100_000 + b"\r\n\r\n",
        CHUNKED + b"zz\r\n{}\r\n",
        CHUNKED + b"2\r\n{}\r\n",
    ],
    ids=["not HTTP", "cut short", "long head", "bad chunk", "no last chunk"],
)
def test_a_broken_reply_is_no_answer(either, reply):
    with scripted(reply) as url, pytest.raises(Unreachable):
        either(url, retries=0).get("abc")


def test_a_proxy_that_times_an_idle_connection_out_costs_no_retry(either):
    timed_out = b"HTTP/1.1 408 Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
    with scripted((200, {"id": "a"}), timed_out, (200, {"id": "b"})) as url:
        client = either(url, retries=0)
        assert [client.get("a"), client.get("b")] == [{"id": "a"}, {"id": "b"}]


def test_a_deadline_ends_a_reply_that_trickles_in(either):
    def trickle(server):
        with server.accept()[0] as peer, contextlib.suppress(OSError):
            peer.sendall(OK + b"Content-Length: 1002\r\n\r\n{}")
            for _ in range(1000):
                peer.sendall(b" ")
                time.sleep(0.005)

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as threads:
        threads.submit(trickle, server)
        with pytest.raises(Unreachable, match="timed out"):
            either(f"http://127.0.0.1:{server.getsockname()[1]}").get("a", deadline=0.3)


def test_a_prefix_is_quoted_and_a_timeout_may_be_infinite(either, daemon):
    with pytest.raises(ApiError, match="404"):
        either(daemon.url + "/a b/é%20", timeout=float("inf")).solve(small_instance())
    assert eventually(lambda: daemon.logged("request"))[-1]["path"] == "/a b/é /v1/solve"


def test_a_key_cannot_add_a_header(either, daemon):
    with pytest.raises(ValueError):
        either(daemon.url).submit(small_instance(), idempotency_key="a\r\nX-Other: b")
    assert daemon.get("/v1/jobs").json["jobs"] == []


def test_tls_checks_the_certificate(either, start_daemon, tmp_path, pauses):
    context = make_certificate(tmp_path)
    daemon = start_daemon(tls=context, tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem")
    with pytest.raises(Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
        either(daemon.url).solve(small_instance())
    assert pauses == []
    client = either(daemon.url, ssl_context=context, retries=0)
    assert client.solve(small_instance())["value"] == pytest.approx(7.3)
    daemon.stop()
    daemon.settings["listen"] = f"127.0.0.1:{daemon.port}"
    daemon.start()
    assert client.solve(small_instance())["status"] == "optimal"


def test_url_and_token_come_from_the_environment(either, start_daemon, tmp_path, monkeypatch):
    tokens = tmp_path / "tokens"
    tokens.write_text("planner 0123456789abcdef0123\n")
    tokens.chmod(0o600)
    monkeypatch.setenv("PLACER_URL", start_daemon(tokens_file=tokens).url)
    with pytest.raises(ApiError, match="401"):
        either().solve(small_instance())
    monkeypatch.setenv("PLACER_TOKEN", "0123456789abcdef0123")
    assert either().solve(small_instance())["status"] == "optimal"


def test_a_url_needs_its_scheme(either):
    with pytest.raises(ValueError, match="not a URL"):
        either("localhost:8642")


def test_a_generated_typescript_client_compiles_and_runs_a_job(daemon, tmp_path):
    source = ROOT / "tests/e2e/typescript"
    tools = source / "node_modules/.bin"
    assert tools.exists(), "run scripts/test --prepare"
    (tmp_path / "node_modules").symlink_to(source / "node_modules")
    for name in ("package.json", "run-job.ts"):
        shutil.copy(source / name, tmp_path)

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    api = ROOT / "api/openapi.yaml"
    run(tools / "openapi-typescript", api, "--default-non-nullable=false", "-o", "api.ts")
    modern = ["--module", "nodenext", "--target", "es2022"]
    run(tools / "tsc", "--strict", "--skipLibCheck", *modern, "run-job.ts")
    assert json.loads(run("node", "run-job.js", daemon.url)) == {
        "state": "succeeded",
        "value": pytest.approx(7.3),
        "plan": [["geofence"], ["classify"]],
    }


def test_listing_and_deleting(daemon):
    labels = {"team": "a b&c+d"}
    ids = [daemon.submit(small_instance() | {"labels": each}) for each in (labels, labels, {})]

    async def second_page(cursor):
        async with AsyncClient(daemon.url) as client:
            await client.delete(ids[1])
            return await client.list(labels=labels, cursor=cursor)

    with Client(daemon.url) as client:
        page = client.list(labels=labels, limit=1)
        assert [job["id"] for job in page["jobs"]] == [ids[1]]
        assert [job["id"] for job in asyncio.run(second_page(page["next_cursor"]))["jobs"]] == ids[
            :1
        ]
        assert client.list(state="failed") == {"jobs": [], "next_cursor": None}
        with pytest.raises(ApiError, match="job"):
            client.delete(ids[1])
