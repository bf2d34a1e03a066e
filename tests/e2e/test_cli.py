"""The commands that need no daemon."""

import json
import re
import subprocess
from xml.etree import ElementTree

import jsonschema
import pytest
from cli_support import EXAMPLES, PLACER, Terminal, on_terminal, placer, placer_json, saved
from harness import ROOT, hard_instance, random_instance, small_instance

EDGE = EXAMPLES / "edge-to-cloud.json"
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "api" / "instance.schema.json").read_text())
)
COMMANDS = "solve frontier evaluate validate submit status wait cancel delete list".split()
TABLE = "name,selectivity,cost,cost edge,cost cloud\ngeofence,0.2,4,,\nclassify,0.5,,-,6\n"
HOSTILE = "<b>&\x1b[2J\u202e\x9b\n"


def flags_of(command):
    return set(re.findall(r"^  (--[a-z-]+)", placer(command, "--help").stdout, re.MULTILINE))


def hostile_instance():
    instance = small_instance(explain=True, frontier_points=2)
    instance["services"][0]["name"] = instance["processors"][0]["name"] = HOSTILE
    return instance


def test_a_pipe_gets_a_plain_table():
    done = placer("solve", "-", stdin=small_instance())
    rows = [line.split() for line in done.stdout.splitlines()]
    assert rows[:3] == [["status", "optimal"], ["latency", "7.3"], ["period", "6"]]
    assert rows[-2:] == [
        ["edge", "0", "4", "2", "6", "0.2", "geofence"],
        ["cloud", "2", "1.2", "0.1", "3.3", "0.1", "classify"],
    ]
    assert done.stdout.isascii()
    assert "\x1b" not in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_an_example_fits_the_schema_and_is_solved(path):
    SCHEMA.validate(json.loads(path.read_text()))
    result = placer_json("solve", path, "--work-limit", 2_000_000, "--time-limit-ms", 60_000)
    assert result["status"] == ("feasible" if path.stem == "many-rules" else "optimal")


def test_the_schema_and_the_decoder_know_the_same_fields():
    """Each field of the schema is refused for its value; a field outside it, for its name."""
    top = SCHEMA.schema["properties"]
    service = top["services"]["items"]["properties"]
    places = [
        (service, lambda fields: {"services": [fields]}),
        (service["measured"]["properties"], lambda fields: {"services": [{"measured": fields}]}),
        (top["processors"]["items"]["properties"], lambda fields: {"processors": [fields]}),
        (top["current_plan"]["items"]["properties"], lambda fields: {"current_plan": [fields]}),
        (top["options"]["properties"], lambda fields: {"options": fields}),
        (top, lambda fields: fields),
    ]
    for known, place in places:
        instance = small_instance() | place(dict.fromkeys([*known, "other"]))
        errors = placer_json("validate", "-", stdin=instance, status=3)["errors"]
        unknown = [e["pointer"] for e in errors if e["detail"].startswith("unknown field")]
        assert [pointer.rpartition("/")[2] for pointer in unknown] == ["other"]
        assert not SCHEMA.is_valid(instance)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_and_tables_are_told_apart_in_any_encoding(encoding):
    chain = ["--objective=latency", "--processors", "edge,cloud:8", "--links", "0,10,1"]
    for text, flags in [("\r\n" + json.dumps(small_instance()), []), (TABLE, chain)]:
        result = placer_json("solve", "-", *flags, stdin=text.encode(encoding))
        assert result["value"] == pytest.approx(7.3)


def test_an_encoding_can_be_named():
    table = "name,selectivity,cost\nотбор,0.5,1\n".encode("windows-1251")
    words = ["solve", "-", "--objective=period", "--processors=p", "--encoding=windows-1251"]
    done = placer(*words, stdin=table)
    assert "отбор" in done.stdout
    assert not done.stderr


@pytest.mark.parametrize("command", ["solve", "frontier", "evaluate", "validate"])
def test_warnings_go_to_standard_error(command):
    table = "Monday\x1b[2J\nname,selectivity,cost,current\na,0.5,1,p\n"
    done = placer(command, "-", "--objective=period", "--processors=p", stdin=table)
    assert done.stderr.count('placer: warning: row 1 ("Monday') == 1
    assert "\x1b" not in done.stderr
    assert "Monday" not in done.stdout


def test_a_base_file_completes_a_table(tmp_path):
    base = tmp_path / "chain.json"
    base.write_text(json.dumps(small_instance() | {"services": []}), encoding="utf-16")
    assert placer_json("validate", "-", "--base", base, stdin=TABLE)["instance"] == small_instance()


def test_a_saved_result_can_be_the_current_plan(tmp_path):
    plan = tmp_path / "plan.json"
    plan.write_text(placer("solve", "-", "--json", stdin=small_instance()).stdout)
    flags = ["-", "--current", plan, "--input-size", 2]
    assert placer_json("evaluate", *flags, stdin=small_instance())["period"] == 12
    broken = placer("evaluate", *flags, "--max-period", 1, stdin=small_instance(), status=4)
    assert "breaks 1 rule" in broken.stdout
    kept = placer("solve", *flags, "--min-gain", 0.1, stdin=small_instance())
    assert "the current plan is kept" in kept.stdout


def test_the_frontier_trades_period_against_latency():
    instance = json.loads(EDGE.read_text()) | {"options": {"time_limit_ms": 60_000}}
    rows = [line.split() for line in placer("frontier", "-", stdin=instance).stdout.splitlines()]
    assert {(row[1], row[3]) for row in rows[1:]} == {("ms", "ms")}
    periods, latencies = ([float(row[k]) for row in rows[1:]] for k in (0, 2))
    assert len(periods) == 4
    assert periods == sorted(periods)
    assert latencies == sorted(latencies, reverse=True)


@pytest.mark.parametrize(
    ("words", "stdin", "status", "message"),
    [
        ([], None, 2, "Usage"),
        (["slove"], None, 2, 'did you mean "solve"?'),
        (["counters.csv"], None, 2, "try placer solve FILE"),
        (["solve", "-", "-o"], None, 2, "unknown flag -o; see placer solve --help"),
        (["solve", "-", "--time"], None, 2, "did you mean --time-limit-ms?"),
        (["solve"], None, 2, "needs its FILE"),
        (["solve", "a", "b"], None, 2, 'unexpected "b"'),
        (["solve", "-", "--time-limit"], None, 2, "did you mean --time-limit-ms?"),
        (["solve", "-", "--svg", "--json"], None, 2, "--svg needs a value"),
        (["solve", "-", "--url", "x"], None, 2, "does not apply to solve"),
        (["solve", "-", "--json", "--svg", "-"], None, 2, "cannot share"),
        (["solve", "missing.json"], None, 1, "cannot read missing.json: No such file"),
        (["solve", EXAMPLES], None, 1, "Is a directory"),
        (["solve", EDGE, "--svg", "/dev/full"], None, 1, "No space left"),
        (["solve", "-"], '{\n"a" 1}', 3, "line 2, column 5"),
        (["solve", EDGE, "--gap", "2"], None, 3, "/options/gap: must be from 0 to 1"),
        (["solve", EDGE, "--current", EDGE], None, 3, "holds no plan"),
        (["solve", "-"], "name,cost\na,x\n", 3, 'row 2, column B (cost): "x" is not a number'),
        (["solve", "-"], "[09:00] started\n", 3, "neither JSON nor a table"),
        (["solve", "-"], '[{"name":"a","work":1}]', 3, "must be an object, not an array"),
        (["evaluate", "-"], small_instance(), 3, "/current_plan: is required"),
        (["solve", EDGE, "--max-period", "1"], None, 4, "infeasible: "),
    ],
)
def test_failures_have_a_status_and_a_cause(words, stdin, status, message):
    done = placer(*words, stdin=stdin, status=status)
    assert message in (done.stdout if status == 4 else done.stderr)


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run([PLACER, "solve", EDGE], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"cannot write" in done.stderr


def test_a_terminal_gets_the_chain():
    screen = on_terminal("solve", EDGE, "--time-limit-ms", 60_000)
    assert "31.1% below the current plan" in screen
    assert re.search(r"● gateway +█{32} +5.64 ms +◀ bottleneck\n│ +downscale → vehicles\n", screen)
    assert re.search(r"● cloud +█{24}░{8} +4.176 ms\n", screen)


def test_a_plain_terminal_gets_ascii_without_colour():
    with Terminal("solve", EDGE, env={"LC_ALL": "C", "NO_COLOR": "1"}) as terminal:
        assert "< bottleneck" in terminal.finish()
        assert terminal.output.isascii()
        assert not re.search(rb"\x1b\[\d+m", terminal.output)


def test_a_long_plan_fits_a_narrow_terminal(tmp_path):
    instance = random_instance(2000, 3, "period", time_limit_ms=60_000) | {"ordering": "fixed"}
    instance["services"][0]["name"] = instance["processors"][0]["name"] = "long" * 50
    chain = on_terminal("solve", saved(tmp_path, instance), columns=50).partition("\n\n")[2]
    assert max(map(len, chain.splitlines())) <= 50
    shown = len(re.findall(r"\bs\d+|… →", chain))
    assert shown + sum(map(int, re.findall(r"and (\d+) more", chain))) == 2000


def test_ctrl_c_prints_the_best_plan_so_far(tmp_path):
    with Terminal("solve", saved(tmp_path, hard_instance())) as terminal:
        terminal.expect(r"period [\d.]+ · bound [\d.]+ · gap [\d.]+%")
        terminal.interrupt()
        screen = terminal.finish(status=130)
    assert "cancelled" in screen
    assert "◀ bottleneck" in screen
    assert "Ctrl-C" not in screen


def test_names_stay_text(tmp_path):
    path = saved(tmp_path, hostile_instance())
    with Terminal("solve", path, columns=200) as terminal:
        terminal.finish()
    refused = placer("solve", "-", stdin={HOSTILE: 1}, status=3).stderr
    for shown in (terminal.output.decode(), placer("solve", path).stdout, refused):
        assert r"<b>&\u001b[2J\u202e\u009b\u000a" in shown
        assert not re.search("\x1b\\[2J|\u202e|\x9b", shown)
    assert placer_json("solve", path)["bottleneck"] == HOSTILE


def test_the_svg_is_well_formed_with_any_names():
    picture = ElementTree.fromstring(
        placer("solve", "-", "--svg", "-", stdin=hostile_instance()).stdout
    )
    texts = ["".join(node.itertext()) for node in picture.iterfind(".//{*}text")]
    assert {"Latency 7.3", "cloud", "classify", "bottleneck"} <= set(texts)
    assert sum(text.startswith("<b>&") for text in texts) == 2
    assert not picture.findall(".//{*}b")


def test_the_picture_in_the_docs_is_current():
    drawn = placer("solve", EDGE, "--svg", "-", "--time-limit-ms", 60_000).stdout
    assert drawn == (ROOT / "docs" / "images" / "plan.svg").read_text()


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("docs/man/placer.1", r"Fl -([a-z-]+)"),
        ("src/cli/completion/_placer", r"'--([a-z-]+)"),
        ("src/cli/completion/placer.fish", r"^complete .* -l ([a-z-]+)"),
    ],
)
def test_every_flag_is_described(path, pattern):
    described = set(re.findall(pattern, (ROOT / path).read_text(), re.MULTILINE)) - {"version"}
    assert {f"--{name}" for name in described} == set().union(*map(flags_of, COMMANDS))


def bash_completions(*words):
    script = """source "$1"; shift; COMP_WORDS=(placer "$@"); COMP_CWORD=$#
        _placer; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, "-", ROOT / "src/cli/completion/placer.bash", *words]
    return set(subprocess.check_output(command, text=True).split())


def test_bash_completes_commands_flags_and_values():
    assert bash_completions("") == {*COMMANDS, "--help", "--version"}
    for command in COMMANDS:
        assert bash_completions(command, "--") == flags_of(command)
    assert bash_completions("solve", "--objective", "=", "p") == {"period"}
