"""The client for a program that has an event loop."""

import asyncio
import functools
import math
import ssl
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from .answers import Evaluation, Job, JobList, Result
from .client import END_STATES, LONG_POLL_SECONDS, Client
from .connections import MOST_IDLE
from .errors import Unreachable, WaitTimeout

Answer = TypeVar("Answer")


class AsyncClient:
    """Client's methods as coroutines. The standard library has no async HTTP, so each request runs
    on a thread. One that is cancelled goes on there until it has its answer, or its deadline.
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
        self._client = Client(url, token, retries=retries, timeout=timeout, ssl_context=ssl_context)
        self._threads = ThreadPoolExecutor(MOST_IDLE)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes its connections and ends its threads, for good."""
        self._threads.shutdown(wait=False)
        self._client.close()

    async def solve(self, instance: Mapping[str, Any], *, deadline: float = math.inf) -> Result:
        return await self._call(functools.partial(self._client.solve, instance), deadline)

    async def evaluate(
        self, instance: Mapping[str, Any], *, deadline: float = math.inf
    ) -> Evaluation:
        return await self._call(functools.partial(self._client.evaluate, instance), deadline)

    async def submit(
        self,
        instance: Mapping[str, Any],
        *,
        wait: float = 0,
        idempotency_key: str | None = None,
        deadline: float = math.inf,
    ) -> Job:
        submit = functools.partial(
            self._client.submit, instance, wait=wait, idempotency_key=idempotency_key
        )
        return await self._call(submit, deadline)

    async def get(self, job_id: str, *, wait: float = 0, deadline: float = math.inf) -> Job:
        return await self._call(functools.partial(self._client.get, job_id, wait=wait), deadline)

    async def wait(self, job_id: str, *, timeout: float = math.inf) -> Job:
        # Client.wait() on a thread could not be cancelled.
        end = time.monotonic() + timeout
        while True:
            job = await self.get(job_id, wait=min(end - time.monotonic(), LONG_POLL_SECONDS))
            if job["state"] in END_STATES:
                return job
            if time.monotonic() >= end:
                raise WaitTimeout(job)

    async def cancel(self, job_id: str, *, deadline: float = math.inf) -> Job:
        return await self._call(functools.partial(self._client.cancel, job_id), deadline)

    async def delete(self, job_id: str, *, deadline: float = math.inf) -> None:
        await self._call(functools.partial(self._client.delete, job_id), deadline)

    async def list(
        self,
        *,
        state: str | None = None,
        labels: Mapping[str, str] | None = None,
        limit: int = 50,
        cursor: str | None = None,
        deadline: float = math.inf,
    ) -> JobList:
        page = functools.partial(
            self._client.list, state=state, labels=labels, limit=limit, cursor=cursor
        )
        return await self._call(page, deadline)

    async def _call(self, method: Callable[..., Answer], deadline: float) -> Answer:
        """The deadline covers the wait for a thread too."""
        end = time.monotonic() + deadline
        answer = asyncio.get_running_loop().run_in_executor(
            self._threads, lambda: method(deadline=end - time.monotonic())
        )
        try:
            return await asyncio.wait_for(answer, deadline if deadline < math.inf else None)
        except asyncio.TimeoutError:
            raise Unreachable(f"no answer within the deadline of {deadline:g} s") from None
