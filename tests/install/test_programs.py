"""The programs as a newcomer or an operator gets them: from a clone, and from the package."""

import json
import os
import re
import shutil
import socket
import subprocess

import harness
import pytest
from harness import ROOT, Daemon, clean_environment, eventually, small_instance


@pytest.fixture(scope="module")
def clone(run, tmp_path_factory):
    """Of the last commit. Its name has a space, as a newcomer's folder may."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("clone") / "my placer"
    run("git", "clone", "--quiet", ROOT.as_uri(), folder)
    return folder


@pytest.fixture(scope="module")
def package(run, clone):
    return run(clone / "scripts/package").strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_scripts_run_starts_a_clone_and_its_curl_line_works(run, clone, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    log = tmp_path / "log"
    with log.open("w") as output:
        script = subprocess.Popen(
            [clone / "scripts/run", "--listen", address, "--state-dir", "state"],
            cwd=tmp_path,
            env=clean_environment() | {"PLACER_WERROR": os.environ.get("PLACER_WERROR", "")},
            stdout=output,
            stderr=output,
        )
    try:
        eventually(lambda: script.poll() is not None or "listening" in log.read_text(), 900)
        assert script.poll() is None, log.read_text()
        line = re.search(r"^ *(curl .*)$", log.read_text(), re.MULTILINE)[1]
        assert address in line
        job = json.loads(run("bash", "-c", line, cwd="/"))
        assert (job["state"], job["result"]["status"]) == ("succeeded", "optimal")
        assert "<html" in run("curl", "--fail", f"http://{address}/")
    finally:
        script.terminate()
        status = script.wait()
    assert status == 0
    assert (tmp_path / "state").is_dir()
    assert run("git", "status", "--porcelain", cwd=clone) == ""


def test_without_apt_the_missing_packages_are_named(run, tmp_path):
    for tool in ("bash", "dirname", "sort", "paste", "cc", "ninja"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    message = run(ROOT / "scripts/build", env={"PATH": tmp_path}, status=1)
    named = message.rpartition(": ")[2].split()
    assert {"meson", "pkg-config", "libjansson-dev"} <= set(named)
    assert "ninja-build" not in named


needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg"), reason="this is not Debian")


@needs_dpkg
def test_the_package_holds_everything_and_says_what_it_needs(run, package):
    contents = run("dpkg-deb", "--contents", package)
    for path in (
        "usr/bin/placer",
        "usr/bin/placerd",
        "usr/include/placer/placer.h",
        "usr/lib/[^/]+/libplacer.so.1 -> .*",
        "usr/lib/[^/]+/libplacer.a",
        "usr/lib/[^/]+/pkgconfig/placer.pc",
        "(usr/)?lib/systemd/system/placerd.service",
        "(usr/)?lib/systemd/system/placerd.socket",
        "usr/share/man/man1/placer.1.gz",
        "usr/share/man/man8/placerd.8.gz",
        "usr/share/bash-completion/completions/placer",
        "etc/placer/placerd.conf",
    ):
        assert re.search(rf"root/root .* \./{path}$", contents, re.MULTILINE), path
    assert "/etc/placer/placerd.conf" in run("dpkg-deb", "--info", package, "conffiles")
    assert "libmicrohttpd" in run("dpkg-deb", "--field", package, "Depends")


@needs_dpkg
def test_the_package_works_once_the_checkout_is_gone(run, clone, package, tmp_path, monkeypatch):
    run("dpkg-deb", "--extract", package, tmp_path)
    (unit,) = tmp_path.rglob("placerd.service")
    assert re.search(r"^ExecStart=/usr/bin/placerd\b", unit.read_text(), re.MULTILINE)
    monkeypatch.setattr(harness, "PLACERD", tmp_path / "usr/bin/placerd")
    monkeypatch.chdir("/")
    moved = clone.rename(clone.with_name("gone"))
    try:
        with Daemon(tmp_path / "daemon", config=tmp_path / "etc/placer/placerd.conf") as daemon:
            job = daemon.wait(daemon.submit(small_instance()))
            assert job["result"]["value"] == pytest.approx(7.3)
            page = daemon.get("/").body.decode()
            script = re.search(r'<script[^>]* src="\.?/?([^"]+)"', page)[1]
            assert daemon.get("/" + script).status == 200
        instance = json.dumps(small_instance())
        printed = run(tmp_path / "usr/bin/placer", "solve", "-", "--json", input=instance)
        assert json.loads(printed)["value"] == pytest.approx(7.3)
    finally:
        moved.rename(clone)
