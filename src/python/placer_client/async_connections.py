"""Kept-alive connections to one daemon, on an event loop."""

import asyncio
import http.client
import ssl
import time
from collections.abc import Awaitable
from typing import TypeVar
from urllib.parse import SplitResult

from .http_messages import Message, Reply, encode_request, read_reply

# Further calls wait for their turn, so a large gather() cannot use up the process's files.
MOST_OPEN = 100

Value = TypeVar("Value")


class _Connection:
    def __init__(self, transport: asyncio.Transport, reader: asyncio.StreamReader) -> None:
        self._transport = transport
        self._reader = reader

    def is_open(self) -> bool:
        return not (self._transport.is_closing() or self._reader.at_eof())

    def close(self) -> None:
        self._transport.abort()

    async def exchange(self, request: bytes, end: float) -> Reply:
        # A timer costs much less than the task that wait_for() makes.
        timer = asyncio.get_running_loop().call_later(end - time.monotonic(), self._expire)
        try:
            self._transport.write(request)
            return await read_reply(self._reader)
        except BaseException:
            self.close()
            raise
        finally:
            timer.cancel()

    def _expire(self) -> None:
        self._reader.set_exception(TimeoutError("timed out"))
        self.close()


class _Pool:
    """A connection works only on the loop that opened it."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.idle: list[_Connection] = []
        self.turns = asyncio.Semaphore(MOST_OPEN)

    async def send(self, connection: _Connection, request: bytes, end: float) -> Reply:
        reply = await connection.exchange(request, end)
        if reply.will_close:
            connection.close()
        else:
            self.idle.append(connection)
        return reply


class AsyncConnections:
    """Lends each request a connection to itself, so tasks may share this."""

    def __init__(self, url: SplitResult, ssl_context: ssl.SSLContext | None) -> None:
        self._url = url
        self._tls = (ssl_context or ssl.create_default_context()) if url.scheme == "https" else None
        self._pool: _Pool | None = None

    def close(self) -> None:
        pool = self._pool
        while pool and pool.idle and not pool.loop.is_closed():
            pool.idle.pop().close()

    async def exchange(self, message: Message, deadline: float, timeout: float) -> Reply:
        """One request and its answer. The `timeout` starts once it has its turn."""
        request = encode_request(message)
        loop, pool = asyncio.get_running_loop(), self._pool
        if not pool or pool.loop is not loop:
            pool = self._pool = _Pool(loop)
        turn = pool.turns.acquire()
        await (_by(deadline, turn) if pool.turns.locked() else turn)
        end = min(time.monotonic() + timeout, deadline)
        try:
            while pool.idle and not pool.idle[-1].is_open():
                pool.idle.pop().close()
            if pool.idle:
                try:
                    return await pool.send(pool.idle.pop(), request, end)
                except (ConnectionError, ssl.SSLEOFError):
                    if message.method == "DELETE":  # See Connections.exchange().
                        raise
            return await pool.send(await _by(end, self._connect()), request, end)
        finally:
            pool.turns.release()

    async def _connect(self) -> _Connection:
        assert self._url.hostname
        reader = asyncio.StreamReader()
        try:
            transport, _ = await asyncio.get_running_loop().create_connection(
                lambda: asyncio.StreamReaderProtocol(reader),
                self._url.hostname,
                self._url.port or (http.client.HTTPS_PORT if self._tls else http.client.HTTP_PORT),
                ssl=self._tls,
            )
        except ConnectionRefusedError as error:  # asyncio's words leave out the cause.
            raise ConnectionRefusedError(error.errno, "Connection refused") from None
        return _Connection(transport, reader)


async def _by(end: float, work: Awaitable[Value]) -> Value:
    try:
        return await asyncio.wait_for(work, end - time.monotonic())
    except asyncio.TimeoutError:
        raise TimeoutError("timed out") from None
