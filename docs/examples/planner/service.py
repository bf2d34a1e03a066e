"""A web service that answers two questions about nouns, each within a rate limit.

POST /living takes a JSON list of ids, and POST /plain a list of texts. Each returns a list of
booleans, or 429 beyond its limit. GET /calls counts the calls. It prints its port, and ends when
its standard input closes.
"""

import json
import re
import sys
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import wordnet

CALLS_A_SECOND = {"/living": 50, "/plain": 100}
MOST_ROWS = {"/living": 50, "/plain": 20}
BURST = 5

ANIMAL, PLANT, FUNGUS = "00015388", "00017222", "12992868"
ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly")


class RateLimit:
    """A token bucket."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._tokens = float(BURST)
        self._filled_at = time.monotonic()

    def allows(self) -> bool:
        now = time.monotonic()
        self._tokens = min(BURST, self._tokens + (now - self._filled_at) * self._rate)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True


class Service(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self._parents = wordnet.parents()
        self._words = wordnet.words_in_use()
        self._limits = {path: RateLimit(rate) for path, rate in CALLS_A_SECOND.items()}
        self._lock = threading.Lock()
        self.calls = {"answered": 0, "refused": 0}
        self.questions: dict[str, Callable[[str], bool]] = {
            "/living": self.is_living,
            "/plain": self.is_plain,
        }

    def is_living(self, id: str) -> bool:
        return id in (ANIMAL, PLANT, FUNGUS) or any(map(self.is_living, self._parents.get(id, ())))

    def is_plain(self, text: str) -> bool:
        """At most one of its long words is rare."""
        words = re.findall("[a-z]{6,}", text.lower())
        return sum(not self._is_in_use(word) for word in words) <= 1

    def _is_in_use(self, word: str) -> bool:
        return any(word.removesuffix(ending) in self._words for ending in ENDINGS)

    def admits(self, path: str) -> bool:
        with self._lock:
            is_allowed = self._limits[path].allows()
            self.calls["answered" if is_allowed else "refused"] += 1
        return is_allowed


class Handler(BaseHTTPRequestHandler):
    server: Service

    def do_GET(self) -> None:
        if self.path == "/calls":
            self._answer(HTTPStatus.OK, self.server.calls)
        else:
            self._answer(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        rows = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path not in self.server.questions:
            self._answer(HTTPStatus.NOT_FOUND)
        elif len(rows) > MOST_ROWS[self.path]:
            self._answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        elif not self.server.admits(self.path):
            self._answer(HTTPStatus.TOO_MANY_REQUESTS)
        else:
            self._answer(HTTPStatus.OK, list(map(self.server.questions[self.path], rows)))

    def _answer(self, status: HTTPStatus, answer: object = None) -> None:
        body = json.dumps(answer).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    service = Service()
    threading.Thread(target=service.serve_forever, daemon=True).start()
    print(service.server_port, flush=True)
    sys.stdin.read()
