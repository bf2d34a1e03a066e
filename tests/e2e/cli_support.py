"""Runs the placer command, in a pipe or on a terminal."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios

from harness import BUILD, PATIENCE_SECONDS, ROOT, SANITIZER_REPORT, clean_environment

PLACER = BUILD / "placer"
EXAMPLES = ROOT / "api" / "examples"


def placer(*words, stdin=None, status=0, env=None):
    """A finished run, which must have that exit status. A dict for stdin goes as JSON."""
    if isinstance(stdin, dict):
        stdin = json.dumps(stdin)
    done = subprocess.run(
        [PLACER, *map(str, words)],
        input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
        env=clean_environment(env),
        capture_output=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    assert done.returncode == status, done.stderr + done.stdout
    return done


def placer_json(*words, **options):
    return json.loads(placer(*words, "--json", **options).stdout)


def saved(folder, instance):
    path = folder / "instance.json"
    path.write_text(json.dumps(instance))
    return path


class Terminal:
    """The command on a pseudo-terminal of its own."""

    def __init__(self, *words, columns=80, env=None):
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        usual = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": ""}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", PLACER, *map(str, words)],
            stdin=screen,
            stdout=screen,
            stderr=screen,
            env=clean_environment(usual | (env or {})),
        )
        os.close(screen)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def read(self):
        assert select.select([self.keyboard], [], [], PATIENCE_SECONDS)[0], self.output
        try:
            data = os.read(self.keyboard, 65536)
        except OSError:  # The other end has closed.
            data = b""
        self.output += data
        return data

    def expect(self, pattern):
        while not re.search(pattern, self.output.decode(errors="replace")):
            assert self.read(), self.output

    def interrupt(self):
        os.write(self.keyboard, b"\x03")

    def finish(self, status=0):
        """What is left on the screen, without its colours."""
        while self.read():
            pass
        assert self.process.wait(PATIENCE_SECONDS) == status, self.output
        text = re.sub(r"\x1b\[\d*[mK]", "", self.output.decode())
        return "\n".join(line.rpartition("\r")[2] for line in text.split("\r\n"))


def on_terminal(*words, status=0, **options):
    with Terminal(*words, **options) as terminal:
        return terminal.finish(status)
