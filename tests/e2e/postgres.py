"""A real PostgreSQL for the tests, and a proxy that cuts connections to it."""

import contextlib
import itertools
import select
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit

SCRIPT = Path(__file__).resolve().parents[1] / "store" / "postgres"


def sql(url, script):
    """The lines that the script prints."""
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", url]
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


class Postgres:
    def __enter__(self):
        self.process = subprocess.Popen(
            [SCRIPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, "PostgreSQL did not start"
        self.numbers = itertools.count()
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def new_store(self):
        """The URL of an empty schema."""
        name = f"store{next(self.numbers)}"
        sql(self.url, f"CREATE SCHEMA {name}")
        return f"{self.url}?sslmode=disable&options=-csearch_path%3D{name}"

    def _order(self, command):
        print(command, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "ok\n"

    @contextlib.contextmanager
    def away(self):
        """Crashes the server, and starts it again afterwards."""
        self._order("stop")
        try:
            yield
        finally:
            self._order("start")


class CuttingProxy:
    """Stands before a store at `url`. See cut_after()."""

    def __init__(self, url):
        self.server_port = urlsplit(url).port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self.server_port}/", f":{self.listener.getsockname()[1]}/")
        self.trigger = None
        self.cuts = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def cut_after(self, tag):
        """Loses the reply to the next commit of a statement with this tag, such as b"UPDATE 1"."""
        self.trigger = tag + b"\0"

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        address = ("127.0.0.1", self.server_port)
        with client, contextlib.suppress(OSError), socket.create_connection(address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 20)
                if not data or (source is server and self._should_cut(data)):
                    return
                (server if source is client else client).sendall(data)

    def _should_cut(self, reply):
        if not (self.trigger and self.trigger in reply and b"COMMIT\0" in reply):
            return False
        self.trigger = None
        self.cuts += 1
        return True
