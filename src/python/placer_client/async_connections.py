"""Kept-alive connections to one daemon, on event loops."""

import asyncio
import contextlib
import http
import ssl
import sys
import time
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

from .attempts import Settings
from .http_messages import Message, NotConnected, Reply, read_reply

# Further calls wait for their turn, so a large gather() cannot use up the process's files.
MOST_AT_ONCE = 100


@contextlib.contextmanager
def until(end: float) -> Iterator[None]:
    """Raises TimeoutError at the time `end` of time.monotonic().

    Python 3.10 has no asyncio.timeout(), and before 3.12 wait_for() can lose a cancellation.
    """
    task = asyncio.current_task()
    assert task
    earlier = task.cancelling() if sys.version_info >= (3, 11) else 0
    cancel = task.cancel
    expired: list[bool] = []
    timer = task.get_loop().call_later(end - time.monotonic(), lambda: expired.append(cancel()))
    try:
        yield
    except asyncio.CancelledError:
        if expired and (sys.version_info < (3, 11) or task.uncancel() <= earlier):
            raise TimeoutError("timed out") from None
        raise
    finally:
        timer.cancel()


class _Connection(NamedTuple):
    transport: asyncio.Transport
    reader: asyncio.StreamReader


def _close_all(idle: list[_Connection]) -> None:
    while idle:
        idle.pop().transport.abort()


async def _closing(idle: list[_Connection]) -> AsyncIterator[None]:
    """A loop finishes an async generator when that is dropped, and before the loop ends."""
    try:
        yield
    finally:
        _close_all(idle)


class _Pool:
    """The connections of one loop, as they work on no other."""

    def __init__(self) -> None:
        self.idle: list[_Connection] = []
        self.closer = _closing(self.idle)
        # Long polls queue apart, or they would hold up the call that cancels their jobs.
        self.turns = asyncio.Semaphore(MOST_AT_ONCE)
        self.poll_turns = asyncio.Semaphore(MOST_AT_ONCE)

    def take(self) -> _Connection | None:
        while self.idle:
            kept = self.idle.pop()
            if not (kept.transport.is_closing() or kept.reader.at_eof()):
                return kept
            kept.transport.abort()
        return None

    async def send(self, connection: _Connection, request: bytes) -> Reply:
        try:
            connection.transport.write(request)
            reply = await read_reply(connection.reader)
        except BaseException:
            connection.transport.abort()
            raise
        if reply.will_close:
            connection.transport.abort()
        else:
            self.idle.append(connection)
        return reply


class AsyncConnections:
    """Lends each request a connection to itself, so tasks and threads may share this."""

    def __init__(self, settings: Settings, ssl_context: ssl.SSLContext | None) -> None:
        self._settings = settings
        is_secure = settings.parts.scheme == "https"
        self._tls = (ssl_context or ssl.create_default_context()) if is_secure else None
        self._pools: dict[asyncio.AbstractEventLoop, _Pool] = {}

    def close(self) -> None:
        for loop, pool in list(self._pools.items()):
            with contextlib.suppress(RuntimeError):  # The loop has ended.
                loop.call_soon_threadsafe(_close_all, pool.idle)

    async def exchange(self, message: Message, deadline: float, timeout: float) -> Reply:
        """One request and its answer. The `timeout` starts once it has its turn."""
        pool = self._pools.get(asyncio.get_running_loop()) or await self._add_pool()
        turns = pool.poll_turns if message.is_long_poll else pool.turns
        with until(deadline) if turns.locked() else contextlib.nullcontext():
            await turns.acquire()
        try:
            with until(min(time.monotonic() + timeout, deadline)):
                return await self._send(pool, message)
        finally:
            turns.release()

    async def _add_pool(self) -> _Pool:
        for ended in [loop for loop in list(self._pools) if loop.is_closed()]:
            self._pools.pop(ended, None)
        pool = self._pools[asyncio.get_running_loop()] = _Pool()
        await anext(pool.closer)
        return pool

    async def _send(self, pool: _Pool, message: Message) -> Reply:
        """A kept connection that has gone stale is replaced, as in Connections.exchange()."""
        if kept := pool.take():
            try:
                reply = await pool.send(kept, message.data)
                if reply.status != http.HTTPStatus.REQUEST_TIMEOUT:
                    return reply
            except (ConnectionError, ssl.SSLEOFError):
                if message.method == "DELETE":
                    raise
        return await pool.send(await self._connect(), message.data)

    async def _connect(self) -> _Connection:
        host = self._settings.parts.hostname
        assert host
        reader = asyncio.StreamReader()
        try:
            transport, _ = await asyncio.get_running_loop().create_connection(
                lambda: asyncio.StreamReaderProtocol(reader),
                host,
                self._settings.port,
                ssl=self._tls,
            )
        except OSError as error:
            raise NotConnected(f"could not connect: {error}") from error
        return _Connection(transport, reader)
