"""Kept-alive connections to one daemon."""

import http.client
import io
import math
import os
import selectors
import socket
import ssl
import time
import weakref
from collections import deque
from typing import Any, cast
from urllib.parse import SplitResult

from .http_messages import Message, NotConnected, Reply

MOST_IDLE = 32


def _close_all(idle: deque[http.client.HTTPConnection]) -> None:
    while True:
        try:
            idle.pop().close()
        except IndexError:
            return


class Connections:
    """Lends each request a connection to itself, so threads may share this."""

    def __init__(self, url: SplitResult, ssl_context: ssl.SSLContext | None) -> None:
        self._url = url
        self._ssl_context = ssl_context
        self._idle: deque[http.client.HTTPConnection] = deque()
        self._process = os.getpid()
        weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy, as for another process, starts with none."""
        return Connections, (self._url, self._ssl_context)

    def close(self) -> None:
        _close_all(self._idle)

    def exchange(self, message: Message, deadline: float, timeout: float) -> Reply:
        """One request and its answer, within `timeout` and by `deadline` in time.monotonic()."""
        end = min(time.monotonic() + timeout, deadline)
        if self._process != os.getpid():  # A forked child would read its parent's answers.
            self._process = os.getpid()
            self.close()
        try:
            kept = self._idle.pop()
            if message.method != "DELETE" or _is_quiet(kept):
                reply = self._send(kept, message.data, end, deadline)
                # A proxy may say that it timed the connection out while it was idle.
                if reply.status != http.HTTPStatus.REQUEST_TIMEOUT:
                    return reply
            else:
                kept.close()
        except IndexError:
            pass
        except (ConnectionError, ssl.SSLEOFError):
            # The daemon had closed it. Every request is safe to send twice, but a second DELETE
            # may get another answer, so the caller must know of the first.
            if message.method == "DELETE":
                raise
        # Unlike urllib, http.client follows no redirect, which could carry the token elsewhere.
        connection = (
            http.client.HTTPSConnection(self._url.netloc, context=self._ssl_context)
            if self._url.scheme == "https"
            else http.client.HTTPConnection(self._url.netloc)
        )
        try:
            connection.timeout = _seconds_until(end)
            connection.connect()
        except OSError as error:
            connection.close()
            raise NotConnected(f"could not connect: {error}") from error
        return self._send(connection, message.data, end, deadline)

    def _send(
        self, connection: http.client.HTTPConnection, request: bytes, end: float, deadline: float
    ) -> Reply:
        try:
            connection.sock.settimeout(_seconds_until(end))
            connection.send(request)  # request() would take two writes, and wake the daemon twice.
            connection.sock.settimeout(_seconds_until(end))
            source = connection.sock if deadline == math.inf else _Timed(connection.sock, end)
            with http.client.HTTPResponse(cast(socket.socket, source)) as response:
                response.begin()
                text = response.read()
        except BaseException:
            connection.close()
            raise
        if response.will_close or len(self._idle) >= MOST_IDLE:
            connection.close()
        else:
            self._idle.append(connection)
        retry_after = response.getheader("Retry-After")
        return Reply(response.status, response.reason, retry_after, text, response.will_close)


def _is_quiet(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has something to read only once the other end has closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)


def _seconds_until(end: float) -> float | None:
    seconds = end - time.monotonic()
    if seconds <= 0:
        raise TimeoutError("timed out")
    return seconds if seconds < math.inf else None


class _Timed(io.RawIOBase):
    """A socket's timeout is for each read, so a reply that trickles in could outlast a deadline."""

    def __init__(self, source: socket.socket, end: float) -> None:
        self._source = source
        self._end = end

    def makefile(self, _: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._source.settimeout(_seconds_until(self._end))
        return self._source.recv_into(buffer)
