"""The Python package as its users get it: in a virtual environment, from a wheel or a git URL."""

import json
import shutil
import sys
import zipfile

import pytest
from harness import ROOT, Daemon, small_instance

SOURCE = ROOT / "src/python"
# The system's pip and setuptools do the building, so that no package index is needed.
PIP = ["-m", "pip", "--isolated", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-build-isolation"]
PROGRAM = """
import json, sys, placer_client
assert placer_client.__file__.startswith(sys.prefix), placer_client.__file__
print(placer_client.Client(sys.argv[1]).solve(json.load(sys.stdin))["value"])
"""


@pytest.fixture(scope="module")
def wheel(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # From a copy, as pip builds in place and would pack what an earlier build left.
    copy = shutil.copytree(SOURCE, folder / "source", ignore=shutil.ignore_patterns("build"))
    run(sys.executable, *PIP, "wheel", *OFFLINE, "--wheel-dir", folder, copy)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def git_url():
    """Of the last commit."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}#subdirectory=src/python"


def test_the_wheel_holds_every_module_and_the_mark_of_its_types(wheel):
    modules = {str(path.relative_to(SOURCE)) for path in SOURCE.glob("placer_client/**/*.py")}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == modules | {"placer_client/py.typed"}


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_the_installed_client_asks_a_daemon(run, request, tmp_path, origin):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(python, *PIP, "install", *OFFLINE, request.getfixturevalue(origin))
    with Daemon(tmp_path / "daemon") as daemon:
        value = run(python, "-I", "-c", PROGRAM, daemon.url, input=json.dumps(small_instance()))
    assert float(value) == pytest.approx(7.3)
