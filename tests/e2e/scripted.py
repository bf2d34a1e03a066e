"""A stand-in for a daemon, which answers from a script."""

import contextlib
import http.server
import json
import threading


@contextlib.contextmanager
def scripted(*answers):
    """Yields its URL. All the answers must be asked for.

    One is (status, body), None to hang up, or bytes to send as they are. If those are the last
    answer, it hangs up after them.
    """
    left = list(answers)

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            answer = left.pop(0)
            if answer is None:
                self.close_connection = True
                return
            if isinstance(answer, bytes):
                self.wfile.write(answer)
                self.close_connection = not left
                return
            body = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_DELETE(self):
            self.do_GET()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert not left
