"""The daemon's routes as methods, with retries."""

import http.client
import json
import math
import os
import random
import socket
import ssl
import time
import uuid
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, cast
from urllib.parse import quote, urlencode, urlsplit

from .answers import Evaluation, Job, JobList, Result
from .connections import Connections
from .errors import ApiError, PlacerError, Unreachable, WaitTimeout

DEFAULT_URL = "http://127.0.0.1:8642"
END_STATES = ("succeeded", "failed", "cancelled")
# The same key is still being stored; the queue is full; the daemon is draining or away.
PASSING_STATUSES = (409, 429, 502, 503, 504)
# A gateway may have passed the request on, and a store that fails may have committed it.
DOUBTFUL_STATUSES = (502, 503, 504)
LONG_POLL_SECONDS = 20.0


class Client:
    """Talks to one placerd. It keeps its connections alive, and threads may share it.

    `url` and `token` default to $PLACER_URL and $PLACER_TOKEN. A request that meets a broken
    connection or a busy daemon is sent up to `retries` more times. `timeout` is how many seconds
    an answer may take beyond the waiting or solving that was asked for. A call's `deadline`
    is how many seconds it may take with all its retries.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retries: int = 6,
        timeout: float = 30.0,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._url = url or os.environ.get("PLACER_URL") or DEFAULT_URL
        parts = urlsplit(self._url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{self._url!r} is not a URL like {DEFAULT_URL}")
        if retries < 0:
            raise ValueError("retries must be at least 0")
        self._token = token or os.environ.get("PLACER_TOKEN")
        self._retries = retries
        self._timeout = timeout
        self._connections = Connections(parts, ssl_context)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections. A later call opens another."""
        self._connections.close()

    def solve(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Result:
        """Solves within one request. The daemon stores nothing."""
        seconds = _solving_seconds(_as_dict(instance))
        return cast(
            Result, self._call("POST", "/v1/solve", instance, wait=seconds, deadline=deadline)
        )

    def evaluate(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Evaluation:
        """Measures the instance's `current_plan`."""
        return cast(Evaluation, self._call("POST", "/v1/evaluate", instance, deadline=deadline))

    def submit(
        self,
        instance: Mapping[str, Any],
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        deadline: float = math.inf,
    ) -> Job:
        """Stores a job, and gives it up to `wait` seconds to end.

        Every retry carries the same key, so a lost answer never makes a second job. Pass a key of
        your own to get the same promise across restarts of your program.
        """
        key = idempotency_key or str(uuid.uuid4())
        path = "/v1/jobs" + _wait_query(wait)
        return cast(Job, self._call("POST", path, instance, wait=wait, key=key, deadline=deadline))

    def get(self, job_id: str, *, wait: float = 0, deadline: float = math.inf) -> Job:
        """The job, after giving it up to `wait` seconds to end."""
        return cast(
            Job,
            self._call("GET", _job_path(job_id) + _wait_query(wait), wait=wait, deadline=deadline),
        )

    def wait(self, job_id: str, *, timeout: float = math.inf) -> Job:
        """The job once it has ended, in whichever state; WaitTimeout after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while True:
            job = self.get(job_id, wait=min(deadline - time.monotonic(), LONG_POLL_SECONDS))
            if job["state"] in END_STATES:
                return job
            if time.monotonic() >= deadline:
                raise WaitTimeout(job)

    def cancel(self, job_id: str, *, deadline: float = math.inf) -> Job:
        """Stops the job, which keeps its best plan."""
        return cast(Job, self._call("POST", _job_path(job_id) + "/cancel", deadline=deadline))

    def delete(self, job_id: str, *, deadline: float = math.inf) -> None:
        """Stops the job and removes it. A 404 after an attempt of unknown outcome is success."""
        self._call("DELETE", _job_path(job_id), deadline=deadline)

    def list(
        self,
        *,
        state: str | None = None,
        labels: Mapping[str, str] | None = None,
        limit: int = 50,
        cursor: str | None = None,
        deadline: float = math.inf,
    ) -> JobList:
        """A page of the jobs that have all of `labels`, newest first."""
        query = [("state", state), ("limit", str(limit)), ("cursor", cursor)]
        query += [("label", f"{key}={value}") for key, value in (labels or {}).items()]
        path = "/v1/jobs?" + urlencode([pair for pair in query if pair[1]], quote_via=quote)
        return cast(JobList, self._call("GET", path, deadline=deadline))

    def _call(
        self,
        method: str,
        path: str,
        instance: Mapping[str, Any] | None = None,
        *,
        wait: float = 0,
        key: str | None = None,
        deadline: float,
    ) -> dict[str, Any]:
        headers = {"Accept": "application/json"}
        body = None
        if instance is not None:
            body = json.dumps(_as_dict(instance), allow_nan=False, separators=(",", ":")).encode()
            headers["Content-Type"] = "application/json"
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        if key:
            headers["Idempotency-Key"] = key

        end = time.monotonic() + deadline
        attempt = 0
        in_doubt = False  # An earlier attempt may have been carried out.
        while True:
            pause = _backoff_seconds(attempt)
            patience = min(time.monotonic() + self._timeout + max(wait, 0), end)
            try:
                response, text = self._connections.exchange(method, path, body, headers, patience)
            except (OSError, http.client.HTTPException) as error:
                is_last = attempt == self._retries or time.monotonic() + pause >= end
                if is_last or isinstance(error, ssl.SSLCertVerificationError):
                    raise Unreachable(f"no answer from {self._url}: {error}") from error
                in_doubt |= not isinstance(error, (ConnectionRefusedError, socket.gaierror))
            else:
                if method == "DELETE" and response.status == 404 and in_doubt:
                    return {}
                in_doubt |= response.status in DOUBTFUL_STATUSES
                if response.status not in PASSING_STATUSES:
                    return _decode(response, text)
                pause += _retry_after_seconds(response.getheader("Retry-After"))
                if attempt == self._retries or time.monotonic() + pause >= end:
                    return _decode(response, text)
            time.sleep(pause)
            attempt += 1


def _as_dict(instance: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(instance, Mapping):
        kind = type(instance).__name__
        raise TypeError(f"an instance is a dict, such as json.load gives, not a {kind}")
    return dict(instance)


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


def _backoff_seconds(attempt: int) -> float:
    """Doubles up to 5 s, with jitter so that clients turned away together come back apart."""
    return min(0.1 * 2.0 ** min(attempt, 6), 5.0) * random.uniform(0.5, 1.0)


def _retry_after_seconds(header: str | None) -> float:
    if not header:
        return 0
    try:
        if header.isdigit():
            return int(header)
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _decode(response: http.client.HTTPResponse, text: bytes) -> dict[str, Any]:
    if response.status == 204:
        return {}
    try:
        answer = json.loads(text)
    except ValueError:
        answer = None
    if response.status >= 300:
        # A proxy in between may answer in HTML.
        problem = answer if isinstance(answer, dict) else {"title": response.reason}
        raise ApiError(response.status, problem)
    if not isinstance(answer, dict):
        raise PlacerError("the answer is not a JSON object: is this URL a placerd?")
    return answer
