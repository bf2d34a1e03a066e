"""Telling jobs apart: names, labels, the list's filters, and the request behind a log line."""

from urllib.parse import quote

from harness import eventually, hard_instance, small_instance

AWKWARD = "'; DROP TABLE placer_jobs; -- \"\\\n\x1b[31m%_&+= é😀"
TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"


def about(job):
    return {key: job[key] for key in ("name", "labels", "problem", "size")}


def names(daemon, query, **options):
    return [job["name"] for job in daemon.get(f"/v1/jobs?{query}", **options).json["jobs"]]


def test_a_job_repeats_its_name_in_every_state_and_form(start_daemon):
    daemon = start_daemon(workers=1)
    blocker = daemon.submit(hard_instance())
    given = {"name": AWKWARD, "labels": {"k'\"é": AWKWARD, "empty": ""}}
    expected = given | {"problem": "FPC-PER", "size": {"services": 200, "processors": 16}}
    key = {"Idempotency-Key": "k"}
    job = daemon.post("/v1/jobs", hard_instance() | given, headers=key).json
    assert (job["state"], about(job)) == ("queued", expected)
    assert about(daemon.post("/v1/jobs", hard_instance() | given, headers=key).json) == expected
    renamed = hard_instance() | given | {"name": "other"}
    assert daemon.post("/v1/jobs", renamed, headers=key).problem == (422, "idempotency_key_reused")
    labels = "&".join("label=" + quote(f"{k}={v}") for k, v in given["labels"].items())
    assert [*map(about, daemon.get(f"/v1/jobs?state=queued&{labels}").json["jobs"])] == [expected]

    events = daemon.events(job["id"])
    assert about(next(events)[1]) == expected
    daemon.delete(f"/v1/jobs/{blocker}")
    daemon.wait_for_plan(job["id"])
    assert about(daemon.post(f"/v1/jobs/{job['id']}/cancel").json) == expected
    assert [about(data) for name, data in events if name == "state"] == [expected] * 2
    [listed] = daemon.get("/v1/jobs").json["jobs"]
    assert (about(listed), listed["result"]["status"]) == (expected, "feasible")
    assert listed["result"]["value"] > 0
    assert "placement" not in listed["result"]


def test_the_list_filters_by_labels_and_by_prefix(start_daemon, tmp_path):
    ann, bob = "a" * 16, "b" * 16
    (tmp_path / "tokens").write_text(f"ann {ann}\nbob {bob}\n")
    daemon = start_daemon(tokens_file=tmp_path / "tokens", token=ann)
    ids = []
    for n in range(5):
        path = f"/v1/jobs?wait_ms=5000&name={n}&label=odd={n % 2}&label=low={n < 3}"
        ids.append(daemon.post(path, small_instance()).json["id"])
    assert names(daemon, "label=odd=0") == ["4", "2", "0"]
    assert names(daemon, "label=odd=0&label=odd=0") == ["4", "2", "0"]
    assert names(daemon, "label=odd=0&label=odd=1") == names(daemon, "label=odd=") == []
    assert names(daemon, "label=odd=0&state=failed") == []
    both = "label=odd=0&label=low=True&state=succeeded&limit=1"
    page = daemon.get(f"/v1/jobs?{both}").json
    assert page["jobs"][0]["name"] == "2"
    assert names(daemon, f"{both}&cursor={page['next_cursor']}") == ["0"]

    prefix = f"id_prefix={ids[1][:12]}"
    assert names(daemon, prefix) == names(daemon, f"id_prefix={ids[1]}") == ["1"]
    assert names(daemon, prefix, token=bob) == names(daemon, "label=odd=0", token=bob) == []
    assert daemon.get(f"/v1/jobs/{ids[1][:31]}").status == 404
    too_many = "&".join(f"label=k{n}=v" for n in range(17))
    prefixes = ("id_prefix", "id_prefix=", "id_prefix=abc", "id_prefix=abcd%25")
    for wrong in ("label=odd", "label==1", too_many, *prefixes):
        assert daemon.get(f"/v1/jobs?{wrong}").problem == (400, "invalid_parameter")


def test_the_largest_name_and_labels_can_be_stored_and_searched(daemon):
    def text(length, start):
        return "".join(chr(0x10000 + (start + n * n * 7919) % 0xFFFFF) for n in range(length))

    given = {"name": text(256, 0), "labels": {text(64, n): text(256, n) for n in range(16)}}
    daemon.submit(small_instance() | given)
    daemon.submit(small_instance() | {"name": "all", "labels": {f"k{n}": "v" for n in range(16)}})
    label = quote(f"{text(64, 3)}={text(256, 3)}")
    assert daemon.get(f"/v1/jobs?label={label}").json["jobs"][0]["labels"] == given["labels"]
    assert names(daemon, "&".join(f"label=k{n}=v" for n in range(16))) == ["all"]


def test_a_jobs_log_lines_name_its_request_even_after_a_restart(start_daemon):
    daemon = start_daemon(log_level="debug")
    headers = {"X-Request-Id": "mine-1", "traceparent": TRACE}
    job_id = daemon.submit(hard_instance(), headers=headers)
    daemon.wait_for_plan(job_id)
    daemon.stop()
    daemon.start()
    eventually(lambda: daemon.job(job_id)["attempts"] == 2)
    daemon.post(f"/v1/jobs/{job_id}/cancel")
    daemon.delete(f"/v1/jobs/{job_id}")
    for event in ("job_accepted", "job_started", "job_requeued", "job_ended", "job_deleted"):
        line = daemon.logged(event)[-1]
        assert (line["job"], line["request"], line["traceparent"]) == (job_id, "mine-1", TRACE)


def test_only_a_valid_traceparent_is_logged(daemon):
    later = "01" + TRACE[2:]
    cases = {TRACE: TRACE, later + "-more": later}
    cases |= dict.fromkeys([TRACE + "-more", later + "x", TRACE[:-1], TRACE.upper(), ""])
    cases |= dict.fromkeys(["ff" + TRACE[2:], f"00-{'0' * 32}{TRACE[35:]}"])
    cases[f"{TRACE[:36]}{'0' * 16}-01"] = None
    for header in cases:
        assert daemon.post("/v1/solve", small_instance(), headers={"traceparent": header}).json[
            "value"
        ]
    twice = {"traceparent": TRACE, "Traceparent": TRACE}
    assert daemon.post("/v1/solve", small_instance(), headers=twice).status == 200
    eventually(lambda: len(daemon.logged("request")) > len(cases))
    assert [line.get("traceparent") for line in daemon.logged("request")] == [*cases.values(), None]
