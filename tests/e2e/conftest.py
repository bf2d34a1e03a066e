import contextlib
import itertools

import pytest
from harness import Daemon


@pytest.fixture
def store_settings():
    """The settings that choose a test's store. Override it to run the same tests on another."""
    return {}


@pytest.fixture
def start_daemon(tmp_path, store_settings):
    """Starts daemons, taking Daemon's arguments. The test fails unless each ends cleanly."""
    numbers = itertools.count()
    with contextlib.ExitStack() as running:

        def start(*flags, **options):
            folder = tmp_path / f"daemon{next(numbers)}"
            options = {"workers": 2} | store_settings | options
            return running.enter_context(Daemon(folder, *flags, **options))

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()
