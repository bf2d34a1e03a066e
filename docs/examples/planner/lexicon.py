"""A client of the web service."""

import json
import time
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any


@dataclass
class Lexicon:
    port: int

    def ask(self, path: str, rows: list[str] | None = None) -> Any:
        """A call that is refused for its rate is sent again, when the service says so."""
        request = ("GET", path, None) if rows is None else ("POST", path, json.dumps(rows).encode())
        while True:
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
                connection.request(*request)
                response = connection.getresponse()
                if response.status == HTTPStatus.OK:
                    return json.load(response)
            if response.status != HTTPStatus.TOO_MANY_REQUESTS:
                raise RuntimeError(f"{path} answered {response.status} {response.reason}")
            time.sleep(int(response.headers["Retry-After"]))
