"""HTTP/1.1 requests as bytes, and replies from asyncio's streams, which http.client cannot read.

It can be made to parse in memory, but that alone takes a third of a small solve's time.
"""

import asyncio
import http.client
import re
from typing import NamedTuple

_STATUS_LINE = re.compile(r"HTTP/1\.([01]) (\d{3}) ?(.*)")


class NotConnected(OSError):
    """No connection could be opened, so nothing was sent."""


class Message(NamedTuple):
    """A request, ready to send."""

    method: str
    data: bytes
    is_long_poll: bool


class Reply(NamedTuple):
    status: int
    reason: str
    retry_after: str | None
    body: bytes
    will_close: bool


def encode_request(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
    lines = [f"{method} {path} HTTP/1.1", "Accept-Encoding: identity"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    if method == "POST":
        lines.append(f"Content-Length: {len(body or b'')}")
    if not "".join(lines).isprintable():
        raise ValueError("a token or an idempotency key cannot hold a control character")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + (body or b"")


async def read_reply(reader: asyncio.StreamReader) -> Reply:
    try:
        while (reply := await _read_one(reader)).status < 200:
            pass  # An interim one, such as 100 Continue.
        return reply
    except asyncio.IncompleteReadError:
        raise ConnectionResetError("it hung up without a whole answer") from None
    except (asyncio.LimitOverrunError, ValueError) as error:
        raise http.client.HTTPException(f"its answer is not HTTP: {error}") from None


async def _read_one(reader: asyncio.StreamReader) -> Reply:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
    if not (match := _STATUS_LINE.fullmatch(first)):
        raise ValueError(f"it starts with {first[:40]!r}")
    status = int(match[2])
    fields = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in fields}
    will_close = match[1] == "0" or "close" in headers.get("connection", "").lower()
    if status < 200 or status in (204, 304):
        body = b""
    elif headers.get("transfer-encoding", "").lower() == "chunked":
        body = await _read_chunks(reader)
    elif "content-length" in headers:
        body = await reader.readexactly(int(headers["content-length"]))
    else:
        body, will_close = await reader.read(), True
    return Reply(status, match[3], headers.get("retry-after"), body, will_close)


async def _read_chunks(reader: asyncio.StreamReader) -> bytes:
    chunks = []
    while size := int((await reader.readuntil()).partition(b";")[0], 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    while (await reader.readuntil()).strip():
        pass  # A trailer.
    return b"".join(chunks)
