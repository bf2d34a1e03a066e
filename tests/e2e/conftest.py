import contextlib
import itertools

import pytest
from harness import Daemon
from postgres import Postgres

# The others test what no store has a part in, or choose their own.
ON_BOTH_STORES = {
    "test_http_api",
    "test_http_access",
    "test_jobs",
    "test_job_names",
    "test_jobs_durability",
}


def pytest_generate_tests(metafunc):
    chosen = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    uses_store = "store_settings" in metafunc.fixturenames and "store_settings" not in chosen
    if uses_store and metafunc.module.__name__ in ON_BOTH_STORES:
        metafunc.parametrize("store_settings", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def store_settings(request):
    """The settings that choose a test's store."""
    if getattr(request, "param", "sqlite") == "sqlite":
        return {}
    return {"store": request.getfixturevalue("postgres").new_store()}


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
