"""Tokens, TLS, and what a visitor's browser can be made to do."""

import json
import signal
import ssl
import subprocess

import pytest
from harness import eventually, hard_instance, run_placerd, small_instance

ANN, BOB, NEW = "ann-0123456789abcdef", "bob-0123456789abcdef", "new-0123456789abcdef"


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text(f"# Planners\nann {ANN}\nbob {BOB}\n")
    return path


def reload(daemon, outcome="reloaded"):
    earlier = len(daemon.logged(outcome))
    daemon.process.send_signal(signal.SIGHUP)
    return eventually(lambda: daemon.logged(outcome)[earlier:])[0]


def make_certificate(folder):
    """Writes cert.pem and key.pem; returns a client context that trusts only them."""
    folder.mkdir(exist_ok=True)
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
        " -subj /CN=placer -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "cert.pem")


@pytest.fixture
def secure(start_daemon, tmp_path):
    context = make_certificate(tmp_path)
    return start_daemon(
        tls=context,
        tls_cert=tmp_path / "cert.pem",
        tls_key=tmp_path / "key.pem",
        max_body_bytes="1M",
    )


def test_everything_private_needs_a_token(start_daemon, tokens):
    daemon = start_daemon(tokens_file=tokens)
    description = daemon.get("/v1/openapi.json").json
    for path, item in description["paths"].items():
        for method in item.keys() - {"parameters"}:
            status = daemon.request(method.upper(), path.replace("{id}", "abc")).status
            assert status == (200 if item[method].get("security") == [] else 401), (method, path)
    for header in (f"Bearer {ANN}x", f"Bearer {ANN[:-1]}", "Bearer ann", f"Basic {ANN}", ANN):
        refused = daemon.get("/v1/jobs", headers={"Authorization": header})
        assert refused.problem == (401, "unauthorized")
        assert refused.headers["WWW-Authenticate"].startswith("Bearer")
    assert daemon.post("/v1/jobs", b" " * 5_000_000).status == 401
    assert daemon.get("/v1/jobs", headers={"Authorization": f"bearer  {BOB}"}).status == 200
    assert "0123456789abcde" not in daemon.log


def test_each_token_has_its_own_jobs_keys_and_quota(start_daemon, tokens):
    daemon = start_daemon(tokens_file=tokens, workers=1, max_queue_per_token=2)
    key = {"Idempotency-Key": "k"}
    job_id = daemon.submit(hard_instance(), token=ANN, headers=key)
    for suffix in ("", "?wait_ms=10", "/instance", "/events"):
        assert daemon.get(f"/v1/jobs/{job_id}{suffix}", token=BOB).status == 404
    assert daemon.post(f"/v1/jobs/{job_id}/cancel", token=BOB).status == 404
    assert daemon.delete(f"/v1/jobs/{job_id}", token=BOB).status == 404
    assert daemon.get("/v1/jobs", token=BOB).json["jobs"] == []
    assert daemon.wait_for_plan(job_id, token=ANN)["state"] == "running"
    more = [daemon.post("/v1/jobs", hard_instance(), token=ANN) for _ in range(3)]
    assert more[-1].problem == (429, "quota_exceeded")
    assert daemon.submit(hard_instance(), token=BOB, headers=key) != job_id


def test_sighup_rotates_a_token_and_keeps_the_old_ones_on_a_fault(start_daemon, tokens):
    daemon = start_daemon(tokens_file=tokens)
    job_id = daemon.submit(small_instance(), token=ANN)
    tokens.write_text("ann short\n")
    assert "line 1" in reload(daemon, "reload_failed")["error"]
    assert daemon.job(job_id, token=ANN)
    tokens.write_text(f"ann {NEW}\n")
    reload(daemon)
    assert daemon.get(f"/v1/jobs/{job_id}", token=ANN).status == 401
    assert daemon.job(job_id, token=NEW)
    tokens.write_text("")
    reload(daemon)
    assert daemon.get("/v1/jobs").status == 401


def test_listening_beyond_loopback_must_be_meant(tokens):
    everywhere = ("--check-config", "--listen", "0.0.0.0:8642")
    refused = run_placerd(*everywhere)
    assert refused.returncode == 2
    assert "tokens_file" in refused.stderr
    assert run_placerd(*everywhere, "--tokens-file", tokens).returncode == 0
    assert run_placerd(*everywhere, "--allow-unauthenticated").returncode == 0
    assert run_placerd("--check-config", "--listen", "[::1]:8642").returncode == 0


def test_another_origin_can_neither_submit_nor_read(daemon):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", daemon.url + ".example"):
        for method in ("POST", "GET"):
            response = daemon.request(method, "/v1/jobs", small_instance(), {"Origin": origin})
            assert response.problem == (403, "forbidden_origin")
    preflight = daemon.request("OPTIONS", "/v1/jobs", headers={"Origin": "https://other.example"})
    assert "Access-Control-Allow-Origin" not in preflight.headers
    assert daemon.get("/v1/jobs").json["jobs"] == []
    assert daemon.submit(small_instance(), headers={"Origin": daemon.url})


def test_a_rebound_name_is_refused_unless_it_is_listed(start_daemon):
    daemon = start_daemon(allowed_hosts="placer.example, planner")

    def status(host, path="/v1/jobs"):
        return daemon.get(path, headers={"Host": host, "Origin": f"http://{host}"}).status

    for host in ("other.example:8642", "localhost.other.example", "127.0.0.1.other.example"):
        assert (status(host), status(host, "/metrics"), status(host, "/healthz")) == (403, 403, 200)
    for host in ("localhost:1", "[::1]:8642", "PLACER.example", "planner:80"):
        assert status(host) == 200


def test_what_users_send_stays_text(daemon):
    name = 'a"\\\n\x1b[2J<b>é'
    instance = small_instance()
    instance["services"][0]["name"] = name
    job = daemon.post("/v1/jobs?wait_ms=30000", instance, headers={"X-Request-Id": "trace-1"})
    assert job.headers["X-Request-Id"] == "trace-1"
    assert job.json["result"]["placement"][0]["services"] == [name]
    odd = daemon.get("/x%0a%22%1b%ff%c2%9b", headers={"X-Request-Id": 'a" b'})
    assert odd.headers["X-Request-Id"].isalnum()
    eventually(lambda: len(daemon.logged("request")) == 2)
    submitted, missed = daemon.logged("request")
    assert (submitted["request"], submitted["job"]) == ("trace-1", job.json["id"])
    assert missed["path"] == '/x\n"\x1b\ufffd\x9b'
    assert all(line.isprintable() and json.loads(line) for line in daemon.log.split("\n")[:-1])
    assert not any("/x" in sample for sample in daemon.metrics())


def test_tls_carries_jobs_streams_and_early_refusals(secure):
    job_id = secure.submit(json.dumps(small_instance()).ljust(500_000))
    assert list(secure.events(job_id))[-1][1]["state"] == "succeeded"
    assert secure.post("/v1/jobs", b" " * 5_000_000).problem == (413, "limit_exceeded")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_tls_starts_at_1_2(secure):
    secure.tls.set_ciphers("DEFAULT:@SECLEVEL=0")
    secure.tls.minimum_version = ssl.TLSVersion.TLSv1
    secure.tls.maximum_version = ssl.TLSVersion.TLSv1_2
    assert secure.get("/healthz").status == 200
    secure.tls.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises((ssl.SSLError, ConnectionResetError)) as refusal:
        secure.get("/healthz")
    assert "NO_PROTOCOLS" not in str(refusal.value), "the client must really offer TLS 1.1"


def test_sighup_brings_in_a_new_certificate(secure, tmp_path):
    earlier = secure.connect()
    renewed = make_certificate(tmp_path)
    reload(secure)
    assert secure.get("/healthz", connection=earlier).status == 200
    with pytest.raises(ssl.SSLCertVerificationError):
        secure.get("/healthz")
    secure.tls = renewed
    make_certificate(tmp_path / "other")
    (tmp_path / "other/key.pem").replace(tmp_path / "key.pem")
    assert "do not match" in reload(secure, "reload_failed")["error"]
    assert secure.get("/healthz").status == 200
