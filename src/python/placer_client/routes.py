"""What each call of a client asks of the daemon."""

import json
import math
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

END_STATES = ("succeeded", "failed", "cancelled")
LONG_POLL_SECONDS = 20.0


class Request(NamedTuple):
    method: str
    path: str
    body: bytes | None = None
    wait: float = 0  # The seconds for which it asks the daemon to wait or solve.
    key: str | None = None


def solve(instance: Mapping[str, Any]) -> Request:
    return Request("POST", "/v1/solve", _encode(instance), _solving_seconds(instance))


def evaluate(instance: Mapping[str, Any]) -> Request:
    return Request("POST", "/v1/evaluate", _encode(instance))


def submit(instance: Mapping[str, Any], wait: float, key: str | None) -> Request:
    path = "/v1/jobs" + _wait_query(wait)
    return Request("POST", path, _encode(instance), wait, key or str(uuid.uuid4()))


def get(job_id: str, wait: float) -> Request:
    return Request("GET", _job_path(job_id) + _wait_query(wait), wait=wait)


def cancel(job_id: str) -> Request:
    return Request("POST", _job_path(job_id) + "/cancel")


def delete(job_id: str) -> Request:
    return Request("DELETE", _job_path(job_id))


def list_jobs(
    state: str | None, labels: Mapping[str, str] | None, limit: int, cursor: str | None
) -> Request:
    query = [("state", state), ("limit", str(limit)), ("cursor", cursor)]
    query += [("label", f"{key}={value}") for key, value in (labels or {}).items()]
    given = [pair for pair in query if pair[1]]
    return Request("GET", "/v1/jobs?" + urlencode(given, quote_via=quote))


def _encode(instance: Mapping[str, Any]) -> bytes:
    if not isinstance(instance, Mapping):
        kind = type(instance).__name__
        raise TypeError(f"an instance is a dict, such as json.load gives, not a {kind}")
    return json.dumps(dict(instance), allow_nan=False, separators=(",", ":")).encode()


def _job_path(job_id: str) -> str:
    if not isinstance(job_id, str):
        raise TypeError(f'give the job\'s id, as in job["id"], not a {type(job_id).__name__}')
    return "/v1/jobs/" + quote(job_id, safe="")


def _wait_query(seconds: float) -> str:
    return f"?wait_ms={math.ceil(seconds * 1000)}" if seconds > 0 else ""


def _solving_seconds(instance: Mapping[str, Any]) -> float:
    """The instance's time limit. Saying what is wrong with a faulty one is left to the daemon."""
    options = instance.get("options")
    limit = options.get("time_limit_ms") if isinstance(options, Mapping) else None
    return limit / 1000 if isinstance(limit, (int, float)) and 0 <= limit < 1e10 else 1.0
