"""One machine of the chain: an HTTP server on loopback that offers every filter.

Usage: tier.py SPEED. Prints its port, and stops when its standard input closes.
POST /NAME takes reviews, one to a line, and answers with those that the filter keeps.
"""

import json
import sys
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

from reviews import QUERY


class FilterHandler(BaseHTTPRequestHandler):
    speed = 1.0
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        started = time.perf_counter()
        service = QUERY.get(self.path.removeprefix("/"))
        if service is None:
            self.send_error(HTTPStatus.NOT_FOUND, "No such filter")
            return
        rows = self.rfile.read(int(self.headers["Content-Length"])).splitlines(keepends=True)
        kept = b"".join(row for row in rows if service.keeps(json.loads(row)))

        # SIMULATED: the filtering above is real but takes microseconds, so wait out the rest.
        due = started + len(rows) * service.seconds_per_row / self.speed
        time.sleep(max(0.0, due - time.perf_counter()))

        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Length", str(len(kept)))
        self.end_headers()
        self.wfile.write(kept)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are worth a line."""


def main() -> None:
    FilterHandler.speed = float(sys.argv[1])
    # One thread, so that a tier does one thing at a time, as a processor of the model does.
    server = HTTPServer(("127.0.0.1", 0), FilterHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
