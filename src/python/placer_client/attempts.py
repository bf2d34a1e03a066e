"""When a request is sent again, and what its answer means. The clients do the sending."""

import http.client
import json
import os
import random
import ssl
import string
import time
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, urlsplit

from .errors import ApiError, PlacerError, Unreachable
from .http_messages import Message, NotConnected, Reply, encode_request
from .routes import Request

DEFAULT_URL = "http://127.0.0.1:8642"
# The same key is still being stored; the queue is full; the daemon is draining or away.
PASSING_STATUSES = (409, 429, 502, 503, 504)
# A gateway may have passed the request on, and a store that fails may have committed it.
DOUBTFUL_STATUSES = (502, 503, 504)
NO_ANSWER = (OSError, http.client.HTTPException)


class Settings:
    """A client's arguments, checked and with their defaults."""

    def __init__(self, url: str | None, token: str | None, retries: int, timeout: float) -> None:
        self.url = url or os.environ.get("PLACER_URL") or DEFAULT_URL
        self.parts = urlsplit(self.url)
        if self.parts.scheme not in ("http", "https") or not self.parts.hostname:
            raise ValueError(f"{self.url!r} is not a URL like {DEFAULT_URL}")
        is_secure = self.parts.scheme == "https"
        self.port = self.parts.port or (443 if is_secure else 80)
        self.host = self.parts.netloc.encode("idna").decode()
        self.prefix = quote(self.parts.path.rstrip("/"), safe=string.punctuation)
        if retries < 0:
            raise ValueError("retries must be at least 0")
        self.token = token or os.environ.get("PLACER_TOKEN")
        self.retries = retries
        self.timeout = timeout


class Attempts:
    """The attempts at one request. After each, there is an `answer` or a `pause` to take."""

    def __init__(self, settings: Settings, request: Request, deadline: float) -> None:
        self.answer: dict[str, Any] | None = None
        self.pause = 0.0
        self.end = time.monotonic() + deadline  # Of them all.
        self.timeout = settings.timeout + max(request.wait, 0)  # Of each.
        self._settings = settings
        self._request = request
        self._retried = 0
        self._in_doubt = False  # An earlier attempt may have been carried out.

        headers = {"Host": settings.host, "Accept": "application/json"}
        if request.body is not None:
            headers["Content-Type"] = "application/json"
        if settings.token:
            headers["Authorization"] = f"Bearer {settings.token}"
        if request.key:
            headers["Idempotency-Key"] = request.key
        data = encode_request(request.method, settings.prefix + request.path, request.body, headers)
        self.message = Message(request.method, data, request.method == "GET" and request.wait > 0)

    def failed(self, error: Exception) -> None:
        is_untrusted = isinstance(error.__cause__, ssl.SSLCertVerificationError)
        if is_untrusted or not self._may_retry(0):
            cause = error.__cause__ or error
            raise Unreachable(f"no answer from {self._settings.url}: {error}") from cause
        self._in_doubt |= not isinstance(error, NotConnected)

    def answered(self, reply: Reply) -> None:
        if self._request.method == "DELETE" and reply.status == 404 and self._in_doubt:
            self.answer = {}
        elif reply.status in PASSING_STATUSES and self._may_retry(_seconds(reply.retry_after)):
            self._in_doubt |= reply.status in DOUBTFUL_STATUSES
        else:
            self.answer = _decode(reply)

    def _may_retry(self, least_pause: float) -> bool:
        self.pause = least_pause + _backoff_seconds(self._retried)
        self._retried += 1
        return self._retried <= self._settings.retries and time.monotonic() + self.pause < self.end


def _backoff_seconds(attempt: int) -> float:
    """Doubles up to 5 s, with jitter so that clients turned away together come back apart."""
    return min(0.1 * 2.0 ** min(attempt, 6), 5.0) * random.uniform(0.5, 1.0)


def _seconds(header: str | None) -> float:
    """Retry-After is a number of seconds or a date."""
    if not header:
        return 0
    try:
        if header.isdigit():
            return int(header)
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _decode(reply: Reply) -> dict[str, Any]:
    if reply.status == 204:
        return {}
    try:
        answer = json.loads(reply.body)
    except ValueError:
        answer = None
    if reply.status >= 300:
        # A proxy in between may answer in HTML.
        problem = answer if isinstance(answer, dict) else {"title": reply.reason}
        raise ApiError(reply.status, problem)
    if not isinstance(answer, dict):
        raise PlacerError("the answer is not a JSON object: is this URL a placerd?")
    return answer
