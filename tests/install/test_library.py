"""libplacer as a C programmer gets it: installed or as a subproject, with a lasting interface."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT

HERE = Path(__file__).parent
EXAMPLE = ROOT / "docs/examples/solve.c"
ANSWER = "optimal\nedge: geofence\ncloud: classify\nlatency 7.3\n"


def declarations():
    """Each function and callback of the header, and each enumerator with its value."""
    header = (ROOT / "include/placer/placer.h").read_text()
    header = re.sub(r"/\*.*?\*/|^#[^\n]*", "", header, flags=re.DOTALL | re.MULTILINE)
    for statement in (" ".join(text.split()) for text in header.split(";")):
        if enum := re.search(r"typedef enum \{(.*)\} (\w+)", statement):
            value = -1
            for entry in filter(str.strip, enum[1].split(",")):
                name, _, given = entry.partition("=")
                value = int(given, 0) if given else value + 1
                yield f"{enum[2]} {name.strip()} = {value}"
        elif function := re.search(r"(?:PLACER_API|typedef) (.*?)\((.*)\)$", statement):
            types = [
                re.sub(r"(?<=[ *])\w+$", "", p.strip()).strip() for p in function[2].split(",")
            ]
            yield f"{function[1]}({', '.join(types)})"


def test_the_interface_is_the_one_released():
    released = set((HERE / "interface.txt").read_text().splitlines())
    declared = set(declarations())
    assert released - declared == set(), "callers rely on these: they may never change"
    assert declared - released == set(), "add these to interface.txt"


@pytest.mark.parametrize("name, table", [("libplacer.so.1", "-D"), ("libplacer.a", "-g")])
def test_only_the_headers_functions_are_exported(run, installed, name, table):
    (library,) = installed.rglob(name)
    symbols = run("nm", table, "--defined-only", "--format=just-symbols", library).split()
    functions = {re.search(r"(\w+)\(", line)[1] for line in declarations() if "(" in line}
    assert set(symbols) - {"placer.o:"} == {f for f in functions if not f.endswith("_fn")}
    assert all(function.startswith("placer_") for function in functions)


def test_the_shared_library_has_a_soname_and_needs_only_the_c_library(run, installed):
    (library,) = installed.rglob("libplacer.so")
    dynamic = run("objdump", "-p", library)
    assert re.findall(r"SONAME +(\S+)", dynamic) == ["libplacer.so.1"]
    for needed in re.findall(r"NEEDED +(\S+)", dynamic):
        assert re.match(r"(libc|libm|libpthread)\.so|ld-linux", needed)


@pytest.mark.parametrize("linking", [[], ["--static"]], ids=["shared", "static"])
def test_the_example_links_through_pkg_config(run, installed, tmp_path, linking):
    (package_file,) = installed.rglob("placer.pc")
    environment = os.environ | {
        "PKG_CONFIG_PATH": package_file.parent,
        "PKG_CONFIG_SYSROOT_DIR": installed,
    }
    flags = run("pkg-config", *linking, "--cflags", "--libs", "placer", env=environment).split()
    program = tmp_path / "solve"
    run("cc", "-std=c99", "-Wall", "-pedantic", "-Werror", EXAMPLE, *linking, *flags, "-o", program)
    search_path = {} if linking else {"LD_LIBRARY_PATH": package_file.parent.parent}
    assert run(program, env=search_path) == ANSWER


def test_the_example_links_as_cpp(run, installed, tmp_path):
    (archive,) = installed.rglob("libplacer.a")
    (headers,) = installed.rglob("include")
    program = tmp_path / "solve"
    run("c++", "-I", headers, "-xc++", EXAMPLE, "-xnone", archive, "-pthread", "-o", program)
    assert run(program) == ANSWER


def test_a_meson_subproject_needs_no_other_library(run, tmp_path):
    project = shutil.copytree(HERE / "consumer", tmp_path / "consumer")
    shutil.copy(EXAMPLE, project)
    (project / "subprojects").mkdir()
    (project / "subprojects/placer").symlink_to(ROOT)
    nothing_installed = os.environ | {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": ""}
    run("meson", "setup", "build", "-Ddebug=false", cwd=project, env=nothing_installed)
    run("ninja", "-C", "build", "solve", cwd=project)
    assert run(project / "build/solve") == ANSWER
