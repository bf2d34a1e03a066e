"""The routes, as a client sees them."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import urlencode

import contract
import pytest
from harness import ROOT, checked, eventually, hard_instance, random_instance, small_instance

TABLE = "name,selectivity,work\r\ngeofence,0.2,4\r\nclassify,0.5,48\r\n"
CSV = {"Content-Type": "text/csv; charset=utf-8"}
CHAIN = "?" + urlencode({"objective": "latency", "processors": "edge:1,cloud:8", "links": "0,10,1"})


def assert_optimum(result):
    assert (result["status"], result["value"]) == ("optimal", pytest.approx(7.3))
    assert [stage["services"] for stage in result["placement"]] == [["geofence"], ["classify"]]


def test_a_batch_obeys_its_charset(daemon):
    body = json.dumps({"instances": [small_instance()]}).replace("geofence", "отбор")
    headers = {"Content-Type": "application/json; charset=windows-1251"}
    response = daemon.post("/v1/solve/batch", body.encode("windows-1251"), headers=headers)
    assert response.json["results"][0]["placement"][0]["services"] == ["отбор"]


def test_a_job_is_submitted_read_and_deleted(daemon):
    body = json.dumps(small_instance(), indent=3).encode()
    accepted = daemon.post("/v1/jobs", body)
    path = accepted.headers["Location"]
    assert (accepted.status, path) == (202, f"/v1/jobs/{accepted.json['id']}")
    job = daemon.wait(accepted.json["id"])
    assert (job["state"], job["attempts"], job["error"]) == ("succeeded", 1, None)
    assert_optimum(job["result"])
    times = [datetime.fromisoformat(job[f"{x}_at"]) for x in ("created", "started", "finished")]
    assert times == sorted(times)
    assert abs(times[0].timestamp() - time.time()) < 120
    assert daemon.get(path).json == job
    assert daemon.get(path + "/instance").body == body
    assert daemon.post(path + "/cancel").json == job
    assert daemon.delete(path).status == 204
    for method, suffix in [("GET", ""), ("DELETE", ""), ("POST", "/cancel"), ("GET", "/instance")]:
        assert daemon.request(method, path + suffix).problem == (404, "not_found")
    assert daemon.get(path + "/events").problem == (404, "not_found")


@pytest.mark.parametrize(
    ("query", "headers"),
    [("?wait_ms=30000", {}), ("", {"Prefer": "respond-async, wait=30"})],
)
def test_a_job_that_ends_within_the_wait_gives_200(daemon, query, headers):
    response = daemon.post("/v1/jobs" + query, small_instance(), headers=headers)
    assert (response.status, response.json["state"]) == (200, "succeeded")
    assert_optimum(response.json["result"])


def test_a_wait_is_cut_to_the_maximum(start_daemon):
    daemon = start_daemon(max_wait_ms=100)
    started = time.monotonic()
    response = daemon.post(f"/v1/jobs?wait_ms={10**30}", hard_instance())
    assert response.status == 202
    assert daemon.job(response.json["id"], wait_ms=10**9)["state"] == "running"
    assert time.monotonic() - started >= 0.19


def test_cancel_keeps_the_best_plan_and_wakes_waiters(daemon):
    job_id = daemon.submit(hard_instance())
    early = daemon.wait_for_plan(job_id)["result"]
    assert early["stop_reason"] is None
    path = f"/v1/jobs/{job_id}?wait_ms=50000"
    waiter = daemon.send("GET", path)
    cancelled = daemon.post(f"/v1/jobs/{job_id}/cancel").json
    assert cancelled["state"] == "cancelled"
    assert cancelled["result"]["value"] <= early["value"]
    assert checked(waiter.getresponse(), "GET", path).json["state"] == "cancelled"
    assert daemon.post(f"/v1/jobs/{job_id}/cancel").json["state"] == "cancelled"


def test_the_list_pages_from_newest_to_oldest(daemon):
    ids = [daemon.wait(daemon.submit(small_instance()))["id"] for _ in range(5)]
    running = daemon.submit(hard_instance())
    seen, query = [], {"limit": 2, "state": "succeeded"}
    while True:
        page = daemon.get("/v1/jobs?" + urlencode(query)).json
        assert len(page["jobs"]) <= 2
        seen += page["jobs"]
        if not page["next_cursor"]:
            break
        query["cursor"] = page["next_cursor"]
    assert [job["id"] for job in seen] == ids[::-1]
    assert seen[0]["result"]["value"] == pytest.approx(7.3)
    assert daemon.get("/v1/jobs?state=&limit=&cursor=").json["jobs"][0]["id"] == running


@pytest.mark.parametrize(
    "query", ["state=done", "limit=0", "limit=-1", "limit=x", "cursor=%27", "stat=queued"]
)
def test_a_bad_parameter_is_named(daemon, query):
    response = daemon.get("/v1/jobs?" + query)
    assert response.problem == (400, "invalid_parameter")
    assert query.partition("=")[0] in response.json["detail"]


def test_bad_input_stores_nothing(daemon):
    broken = daemon.post("/v1/jobs", b'{\n  "objective": ,\n}')
    assert (broken.problem, broken.json["line"]) == ((400, "invalid_json"), 2)
    assert daemon.post("/v1/jobs").problem == (400, "invalid_json")
    instance = small_instance(time_limit_ms=300_001)
    instance["services"][1]["selectivity"] = -1
    faulty = daemon.post("/v1/jobs", instance)
    assert faulty.problem == (422, "invalid_instance")
    pointers = {error["pointer"] for error in faulty.json["errors"]}
    assert pointers == {"/services/1/selectivity", "/options/time_limit_ms"}
    assert daemon.post("/v1/jobs?wait_ms=soon", small_instance()).status == 400
    assert daemon.post("/v1/jobs?wiat_ms=1", small_instance()).status == 422
    assert daemon.get("/v1/jobs").json == {"jobs": [], "next_cursor": None}


def test_one_key_makes_one_job_even_across_a_restart(daemon):
    key = {"Idempotency-Key": "query 17"}

    def submit(_):
        return daemon.post("/v1/jobs", small_instance(), headers=key)

    with ThreadPoolExecutor(100) as pool:
        responses = list(pool.map(submit, range(100)))
    assert {response.status for response in responses} == {202}
    (job_id,) = {response.json["id"] for response in responses}
    daemon.kill()
    daemon.start()
    assert submit(0).json["id"] == job_id
    assert len(daemon.get("/v1/jobs").json["jobs"]) == 1
    other = daemon.post("/v1/jobs", small_instance(seed=1), headers=key)
    assert other.problem == (422, "idempotency_key_reused")
    too_long = daemon.post("/v1/jobs", small_instance(), headers={"Idempotency-Key": "k" * 256})
    assert too_long.problem == (400, "invalid_request")


def test_solve_validate_and_evaluate_store_nothing(daemon):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert_optimum(daemon.post("/v1/solve", small_instance(explain=True), headers=form).json)
    checked_only = daemon.post("/v1/validate", small_instance()).json
    assert checked_only == {"problem": "FAC-LAT", "complexity": "np-hard", "warnings": []}
    plan = [{"processor": "cloud", "services": ["geofence", "classify"]}]
    priced = daemon.post("/v1/evaluate", small_instance() | {"current_plan": plan}).json
    assert (priced["latency"], priced["violations"]) == (pytest.approx(11.8), [])
    assert daemon.post("/v1/evaluate", small_instance()).problem == (422, "invalid_instance")
    compared = daemon.post("/v1/solve", small_instance(frontier_points=3) | {"current_plan": plan})
    assert compared.json["gain"] == pytest.approx(1 - 7.3 / 11.8)
    assert daemon.post("/v1/solve", small_instance() | {"max_latency": 1}).json["reason"]
    assert daemon.get("/v1/jobs").json["jobs"] == []


def test_a_batch_answers_in_order_with_problems_in_place(start_daemon):
    daemon = start_daemon(max_queue=4, max_batch=300)
    instances = [small_instance() | {"input_size": i + 1} for i in range(300)]
    instances[7] = {"objective": "speed"}
    results = daemon.post("/v1/solve/batch", {"instances": instances}).json["results"]
    assert results[7]["code"] == "invalid_instance"
    values = {i: result["value"] for i, result in enumerate(results) if i != 7}
    assert values == pytest.approx({i: 7.3 * (i + 1) for i in range(300) if i != 7})
    assert daemon.post("/v1/solve/batch", {"instances": []}).json == {"results": []}
    assert daemon.post("/v1/solve/batch", {"instance": []}).status == 422
    assert daemon.post("/v1/solve/batch", {"instances": [{}] * 301}).json["limit"] == "max_batch"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_json_as_editors_save_it(daemon, encoding):
    body = json.dumps(small_instance(), indent=2).replace("\n", "\r\n").encode(encoding)
    job = daemon.wait(daemon.submit(body))
    assert_optimum(job["result"])
    assert daemon.get(f"/v1/jobs/{job['id']}/instance").json == small_instance()


def test_a_table_takes_its_chain_from_the_query(daemon):
    assert_optimum(daemon.post("/v1/solve" + CHAIN, TABLE, headers=CSV).json)
    job = daemon.post(f"/v1/jobs{CHAIN}&wait_ms=30000", TABLE, headers=CSV).json
    assert_optimum(job["result"])
    as_json = daemon.post("/v1/validate" + CHAIN, TABLE, headers=CSV).json["instance"]
    assert daemon.get(f"/v1/jobs/{job['id']}/instance").json == as_json
    faulty = daemon.post("/v1/solve" + CHAIN, TABLE.replace("48", "lots"), headers=CSV)
    assert (faulty.json["errors"][0]["row"], faulty.json["errors"][0]["column"]) == (3, 3)


def test_a_table_without_its_media_type_is_told_of_it(daemon):
    assert "Content-Type: text/csv" in daemon.post("/v1/solve" + CHAIN, TABLE).json["detail"]
    assert "text/csv" not in daemon.post("/v1/solve", b'{"objective",}').json["detail"]


def test_events_follow_a_job_to_its_end(daemon):
    events = daemon.events(job_id := daemon.submit(hard_instance()))
    seen = [next(events)]
    assert seen[0][0] == "state"
    while seen[-1][0] != "plan":
        seen.append(next(events))
    daemon.post(f"/v1/jobs/{job_id}/cancel")
    seen += events
    assert (seen[-1][0], seen[-1][1]["state"]) == ("state", "cancelled")
    values = [data["value"] for name, data in seen if name == "plan"]
    assert values == sorted(values, reverse=True)
    assert seen[-1][1]["result"]["value"] <= values[-1]
    assert [(name, job["state"]) for name, job in daemon.events(job_id)] == [("state", "cancelled")]


def test_events_end_when_the_job_is_deleted(daemon):
    events = daemon.events(job_id := daemon.submit(hard_instance()))
    next(events)
    daemon.delete(f"/v1/jobs/{job_id}")
    assert all(data["state"] != "succeeded" for name, data in events if name == "state")


def test_quick_work_passes_long_searches(start_daemon):
    daemon = start_daemon(workers=1, max_queue=2)
    running = daemon.submit(hard_instance())
    daemon.wait_for_plan(running)
    queued = daemon.submit(hard_instance())
    quick = random_instance(20, 4)
    assert daemon.post("/v1/solve", quick).json["status"] == "optimal"
    assert daemon.post("/v1/jobs?wait_ms=30000", quick).json["state"] == "succeeded"
    assert daemon.get("/readyz").status == 200
    assert [daemon.job(each)["state"] for each in (running, queued)] == ["running", "queued"]
    refusals = [daemon.post("/v1/jobs", hard_instance()) for _ in range(2)]
    assert refusals[-1].problem == (429, "queue_full")


@pytest.mark.parametrize("path", ["/v1/solve", "/v1/solve/batch"])
def test_hanging_up_frees_the_worker(start_daemon, path):
    daemon = start_daemon(workers=1)
    instance = hard_instance(time_limit_ms=300_000)
    body = {"instances": [instance] * 5} if "batch" in path else instance
    connection = daemon.send("POST", path, body)
    eventually(lambda: daemon.metrics()["placer_solves_running"])
    connection.close()
    eventually(lambda: not daemon.metrics()["placer_solves_running"])
    eventually(lambda: any(line["status"] == 499 for line in daemon.logged("request")))


def test_a_deadline_counts_the_time_in_the_queue(start_daemon):
    daemon = start_daemon(workers=1)
    daemon.wait_for_plan(daemon.submit(hard_instance()))
    result = daemon.post("/v1/solve", hard_instance(deadline_ms=200)).json
    assert (result["stop_reason"], result["status"]) == ("deadline", "feasible")


def test_unknown_paths_and_methods(daemon):
    assert daemon.get("/v1/job").problem == (404, "not_found")
    assert daemon.get("/v1/jobs/").problem == (404, "not_found")
    assert daemon.get("/assets/../../etc/passwd").problem == (404, "not_found")
    wrong = daemon.request("PUT", "/v1/jobs/abc", b"{}")
    assert (wrong.status, wrong.headers["Allow"]) == (405, "GET, HEAD, DELETE")
    assert daemon.request("HEAD", "/healthz").status == 200


def test_the_description_is_whole_and_lists_every_route(daemon):
    served = daemon.get("/v1/openapi.json")
    assert served.json == contract.load_description()
    for reference in re.findall(r'"\$ref":"([^"]*)"', served.body.decode()):
        assert reference.startswith("#/")
        node = served.json
        for part in reference.split("/")[1:]:
            node = node[part]
    described = {
        (method.upper(), path)
        for path, item in served.json["paths"].items()
        for method in item.keys() - {"parameters"}
    }
    routed = set(re.findall(r'\{"([A-Z]+)", "(.*?)"', (ROOT / "src/http/routes.c").read_text()))
    assert described == routed - {("GET", "/assets/{file}")}


def test_the_page_is_served_under_its_policy(daemon):
    page = daemon.get("/")
    assert page.body.lower().startswith(b"<!doctype html>")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert daemon.get("/", headers={"If-None-Match": page.headers["ETag"]}).status == 304
    assert daemon.get("/", headers={"If-None-Match": '"stale"'}).status == 200


def test_a_current_plan_outlives_a_change_of_services(daemon):
    stages = [{"processor": "edge", "services": ["retired", "geofence", "classifx"]}]
    instance = small_instance(min_gain=0.99) | {"current_plan": stages}
    result = daemon.post("/v1/solve", instance).json
    assert (result["value"], result["gain"]) == (pytest.approx(7.3), None)
    assert not result.get("kept_current")
    current = result["current"]
    assert current["placement"][0]["services"] == ["geofence"]
    assert [(each["code"], each["pointer"]) for each in current["violations"]] == [
        ("not_placed", "/services/1"),
        ("unknown_name", "/current_plan/0/services/0"),
        ("unknown_name", "/current_plan/0/services/2"),
    ]
    assert 'did you mean "classify"' in current["violations"][2]["detail"]
    assert daemon.post("/v1/evaluate", instance).json == current

    stages[0]["services"] = ["geofence"]
    stages.append({"processor": "cloud", "services": ["classify", "retired"]})
    result = daemon.post("/v1/solve", instance).json
    assert (result["gain"], len(result["current"]["violations"])) == (None, 1)
