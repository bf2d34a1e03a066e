"""Runs the examples in README.md and docs/, and follows their links.

A page's `sh` and `python` blocks run in order in one shell, against an installed copy and a fresh
daemon, unless marked `norun`. A block marked `json output` or `text output` shows part of what the
block before it prints. A `json` block with an objective and services is a valid instance.
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from urllib.parse import unquote

import pytest
from harness import BUILD, ROOT, clean_environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)
DEFAULT_ADDRESS = re.compile(r"(127\.0\.0\.1|localhost):8642")
CHANGING_FIELD = re.compile(r"id|\w+_at|solve_ms")
DURATION = re.compile(r"\bin [\d.,e+-]+ m?s$")  # Of the solve.
BLOCK_END = "--- end of block ---"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Block:
    language: str
    marks: list[str]
    text: str

    @property
    def runs(self):
        return self.language in ("sh", "python") and "norun" not in self.marks


def blocks_of(page):
    blocks = []
    for heading, text in FENCE.findall(page.read_text()):
        language, *marks = heading.split() or [""]
        blocks.append(Block(language, marks, textwrap.dedent(text)))
    return blocks


def shows_json(shown, actual):
    if isinstance(shown, dict):
        return isinstance(actual, dict) and all(
            key in actual and (CHANGING_FIELD.fullmatch(key) or shows_json(value, actual[key]))
            for key, value in shown.items()
        )
    if isinstance(shown, list):
        same_length = isinstance(actual, list) and len(shown) == len(actual)
        return same_length and all(map(shows_json, shown, actual))
    return actual == (pytest.approx(shown, rel=1e-9) if isinstance(shown, float) else shown)


def shows_text(shown, actual):
    def lines(text):
        return [" ".join(DURATION.sub("TIME", line).split()) for line in text.splitlines()]

    remaining = iter(lines(actual))
    return all(line in remaining for line in lines(shown) if line not in ("", "..."))


def test_a_wrong_example_would_be_noticed():
    assert shows_json({"id": "a", "x": [{"y": 0.3}]}, {"id": "b", "x": [{"y": 0.1 + 0.2, "z": 1}]})
    assert not shows_json({"x": [{"y": 0.3}]}, {"x": [{"y": 0.31}]})
    assert not shows_json({"id": "a"}, {})
    assert shows_text("a in 1 ms\n...\nc", "a  in 2.5 ms\nb\nc\n")
    assert not shows_text("c\na", "a\nc\n")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """What a shell needs in order to use a copy that `meson install` has made."""
    root = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(install, check=True)
    (package_file,) = root.rglob("placer.pc")
    (daemon,) = root.rglob("bin/placerd")
    return {
        "PATH": f"{daemon.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(package_file.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(root),
        "LD_LIBRARY_PATH": str(package_file.parent.parent),
    }


def run_blocks(blocks, folder, environment):
    """What each block prints."""
    script = ""
    for block in blocks:
        text = DEFAULT_ADDRESS.sub(environment["PLACER_URL"].removeprefix("http://"), block.text)
        script += text if block.language == "sh" else f"python3 -c {shlex.quote(text)}"
        script += f"\necho {shlex.quote(BLOCK_END)}\n"
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            output, errors = shell.communicate(timeout=300)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    printed = output.split(BLOCK_END + "\n")
    assert shell.returncode == 0, f"{blocks[len(printed) - 1].text}\n{printed[-1]}\n{errors}"
    return printed


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(b.runs for b in blocks_of(p))], ids=lambda page: page.name
)
def test_examples_run_and_print_what_is_shown(page, daemon, installed, tmp_path):
    folder = tmp_path / "checkout"
    for name in ("api", "config", "docs", "src/python"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "build").symlink_to(BUILD)
    environment = clean_environment(installed) | {
        "PLACER_URL": daemon.url,
        "PYTHONPATH": str(folder / "src/python"),
        "XDG_STATE_HOME": str(tmp_path),
    }
    blocks = blocks_of(page)
    printed = iter(run_blocks([block for block in blocks if block.runs], folder, environment))
    actual = None
    for block in blocks:
        if "output" not in block.marks:
            actual = next(printed) if block.runs else None
            continue
        assert actual is not None, f"no block that runs comes before:\n{block.text}"
        if block.language == "json":
            shown = shows_json(json.loads(block.text), json.loads(actual))
        else:
            shown = shows_text(block.text, actual)
        assert shown, f"the page shows:\n{block.text}\nbut it prints:\n{actual}"


def test_instances_shown_are_valid(daemon):
    instances = [
        block.text
        for page in PAGES
        for block in blocks_of(page)
        if (block.language, block.marks) == ("json", [])
        and '"services"' in block.text
        and '"objective"' in block.text
        and '"gain_if_faster"' not in block.text
    ]
    assert instances
    for instance in instances:
        answer = daemon.post("/v1/validate", instance.encode())
        assert answer.status == 200, f"{instance}\n{answer.json}"


def test_the_methods_page_names_every_algorithm():
    sources = "".join(path.read_text() for path in (ROOT / "src/solve").rglob("*.c"))
    names = re.findall(r'"(.+?)"', "\n".join(re.findall(r"->algorithm = [^;]+", sources)))
    assert "rank order" in names
    page = (ROOT / "docs/methods.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []


def test_c_blocks_compile():
    headers = "".join(f"#include <{h}.h>\n" for h in ("placer/placer", "stdatomic", "stdio"))
    blocks = [block for block in blocks_of(ROOT / "docs/library.md") if block.language == "c"]
    assert blocks
    for block in blocks:
        check = ["cc", "-Wall", "-Werror", "-fsyntax-only", "-I", ROOT / "include", "-xc", "-"]
        subprocess.run(check, input=headers + block.text, text=True, check=True)


def prose_of(page):
    return FENCE.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^) ]+)\)", prose) if "://" not in link]


@each_page
def test_links_resolve(page):
    for link in links_of(page):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_of(PAGES[0])}
    assert set(PAGES[1:]) <= linked
