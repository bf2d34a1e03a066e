"""The client for a program that has an event loop."""

import asyncio
import contextlib
import math
import ssl
import time
from collections.abc import Mapping
from typing import Any, cast

from . import routes
from .answers import Evaluation, Job, JobList, Result
from .async_connections import AsyncConnections, until
from .attempts import NO_ANSWER, Attempts, Settings
from .errors import WaitTimeout
from .routes import END_STATES, LONG_POLL_SECONDS, Request


class AsyncClient:
    """Client's methods as coroutines. Cancelling a call hangs up, which stops a `solve`."""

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
        self._connections = AsyncConnections(self._settings, ssl_context)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections. A later call opens another."""
        self._connections.close()

    async def solve(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Result:
        return cast(Result, await self._call(routes.solve(instance), deadline))

    async def evaluate(
        self, instance: Mapping[str, Any], *, deadline: float = math.inf
    ) -> Evaluation:
        return cast(Evaluation, await self._call(routes.evaluate(instance), deadline))

    async def submit(
        self,
        instance: Mapping[str, Any],
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        deadline: float = math.inf,
    ) -> Job:
        return cast(Job, await self._call(routes.submit(instance, wait, idempotency_key), deadline))

    async def get(self, job_id: str, *, wait: float = 0, deadline: float = math.inf) -> Job:
        return cast(Job, await self._call(routes.get(job_id, wait), deadline))

    async def wait(self, job_id: str, *, timeout: float = math.inf) -> Job:
        with contextlib.suppress(TimeoutError), until(time.monotonic() + timeout):
            while (job := await self.get(job_id, wait=LONG_POLL_SECONDS))[
                "state"
            ] not in END_STATES:
                pass
            return job
        job = await self.get(job_id)
        if job["state"] not in END_STATES:
            raise WaitTimeout(job)
        return job

    async def cancel(self, job_id: str, *, deadline: float = math.inf) -> Job:
        return cast(Job, await self._call(routes.cancel(job_id), deadline))

    async def delete(self, job_id: str, *, deadline: float = math.inf) -> None:
        await self._call(routes.delete(job_id), deadline)

    async def list(
        self,
        *,
        state: str | None = None,
        labels: Mapping[str, str] | None = None,
        limit: int = 50,
        cursor: str | None = None,
        deadline: float = math.inf,
    ) -> JobList:
        request = routes.list_jobs(state, labels, limit, cursor)
        return cast(JobList, await self._call(request, deadline))

    async def _call(self, request: Request, deadline: float) -> dict[str, Any]:
        attempts = Attempts(self._settings, request, deadline)
        while True:
            try:
                reply = await self._connections.exchange(
                    attempts.message, attempts.end, attempts.timeout
                )
            except NO_ANSWER as error:
                attempts.failed(error)
            else:
                attempts.answered(reply)
            if attempts.answer is not None:
                return attempts.answer
            await asyncio.sleep(attempts.pause)
