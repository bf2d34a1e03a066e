"""The daemon's routes as methods."""

import math
import ssl
import time
from collections.abc import Mapping
from typing import Any, cast

from . import routes
from .answers import Evaluation, Job, JobList, Result
from .attempts import NO_ANSWER, Attempts, Settings
from .connections import Connections
from .errors import WaitTimeout
from .routes import END_STATES, LONG_POLL_SECONDS, Request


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
        self._settings = Settings(url, token, retries, timeout)
        self._connections = Connections(self._settings.parts, ssl_context)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections. A later call opens another."""
        self._connections.close()

    def solve(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Result:
        """Solves within one request. The daemon stores nothing."""
        return cast(Result, self._call(routes.solve(instance), deadline))

    def evaluate(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Evaluation:
        """Measures the instance's `current_plan`."""
        return cast(Evaluation, self._call(routes.evaluate(instance), deadline))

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
        return cast(Job, self._call(routes.submit(instance, wait, idempotency_key), deadline))

    def get(self, job_id: str, *, wait: float = 0, deadline: float = math.inf) -> Job:
        """The job, after giving it up to `wait` seconds to end."""
        return cast(Job, self._call(routes.get(job_id, wait), deadline))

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
        return cast(Job, self._call(routes.cancel(job_id), deadline))

    def delete(self, job_id: str, *, deadline: float = math.inf) -> None:
        """Stops the job and removes it. A 404 after an attempt of unknown outcome is success."""
        self._call(routes.delete(job_id), deadline)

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
        return cast(JobList, self._call(routes.list_jobs(state, labels, limit, cursor), deadline))

    def _call(self, request: Request, deadline: float) -> dict[str, Any]:
        attempts = Attempts(self._settings, request, deadline)
        while True:
            try:
                reply = self._connections.exchange(attempts.message, attempts.end, attempts.timeout)
            except NO_ANSWER as error:
                attempts.failed(error)
            else:
                attempts.answered(reply)
            if attempts.answer is not None:
                return attempts.answer
            time.sleep(attempts.pause)
