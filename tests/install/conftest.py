import subprocess

import pytest
from harness import BUILD


def run_command(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


@pytest.fixture(scope="session")
def run():
    """Runs a command and returns what it printed: its errors, if `status` expects a failure."""
    return run_command


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The root of a copy made by `meson install`."""
    root = tmp_path_factory.mktemp("installed")
    run_command("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    return root
