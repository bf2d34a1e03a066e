"""Starts the daemon and the web service, and ends them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexicon import Lexicon
from placer_client import Client


@contextmanager
def start_service() -> Iterator[Lexicon]:
    command = [sys.executable, str(Path(__file__).with_name("service.py"))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as service:
        assert service.stdout is not None
        if not (port := service.stdout.readline()):
            raise RuntimeError("the web service did not start")
        yield Lexicon(int(port))


@contextmanager
def connect(placerd: str, url: str | None) -> Iterator[Client]:
    """A client of the daemon at `url`, or else of a private one that lasts as long as the demo."""
    if url:
        yield Client(url)
        return
    with tempfile.TemporaryDirectory() as state:
        command = [placerd, "--listen", "127.0.0.1:0", "--state-dir", state]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
            try:
                yield Client(listening_url(daemon))
            finally:
                daemon.terminate()
                daemon.communicate()


def listening_url(daemon: "subprocess.Popen[str]") -> str:
    assert daemon.stderr is not None
    log = ""
    for line in daemon.stderr:
        if '"event":"listening"' in line:
            return str(json.loads(line)["url"])
        log += line
    raise RuntimeError(f"placerd did not start:\n{log}")
