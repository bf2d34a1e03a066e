"""The planner example, with the real daemon, data and web service. No test asserts a speed."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE_SECONDS, PLACERD, ROOT, clean_environment
from placer_client import Client

EXAMPLE = ROOT / "docs/examples/planner"
sys.path.insert(0, str(EXAMPLE))

import in_duckdb  # noqa: E402
import orders  # noqa: E402
import processes  # noqa: E402
import rounds  # noqa: E402
import service  # noqa: E402
import wordnet  # noqa: E402

ORDERS = ["as written", "cheapest first", "rank order", "placer"]
WRITTEN = ["living", "one_word", "fits_grid", "short_clue", "plain", "no_jargon", "no_giveaway"]


def test_one_command_runs_every_order_and_gets_the_same_rows():
    done = subprocess.run(
        [EXAMPLE / "run", "--placerd", PLACERD, "--sample=600", "--rows=200", "--rounds=1"],
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    lines = re.findall(r"^([a-z ]+?)(?: +[\d.]+){2}(?: +\S+%){2}  (.*)$", done.stdout, re.MULTILINE)
    assert [label for label, _ in lines] == ORDERS * 3
    assert all(sorted(order.split()) == sorted(WRITTEN) for _, order in lines)
    assert lines[0][1].split() == WRITTEN
    assert re.search(r"Every order kept the same [1-9]\d* rows", done.stdout)
    assert re.search(r"answered [1-9]\d* calls and refused \d+", done.stdout)


def test_the_service_answers_and_refuses_a_burst():
    dog, entity = "02084071", "00001740"
    with processes.start_service() as lexicon, ThreadPoolExecutor(9) as threads:
        texts = ["a small animal", "an acaulescent xerophytic herb"]
        assert lexicon.ask("/plain", texts) == [True, False]
        for _ in range(20):  # On a busy machine, a burst may be too slow to be refused.
            answers = threads.map(lambda _: lexicon.ask("/living", [dog, entity]), range(9))
            assert list(answers) == [[True, False]] * 9
            if lexicon.ask("/calls")["refused"]:
                return
    pytest.fail(f"no call was refused, though only {service.BURST} may come at once")


def test_the_orders_follow_their_rules(daemon):
    """b drops only rows that a drops too, which the rank order cannot know."""
    columns = {"c": ("11001100", 2.5), "b": ("11100000", 2), "a": ("10100000", 2.2)}
    services = [{"name": n, "passes": p, "work": w} for n, (p, w) in columns.items()]
    plans = orders.predict(Client(daemon.url), {"objective": "latency", "services": services})
    found = ["".join(plans[label]["placement"][0]["services"]) for label in ORDERS]
    assert found == ["cba", "bac", "abc", "acb"]


def test_a_run_that_keeps_other_rows_is_caught():
    with pytest.raises(RuntimeError, match="'faulty' kept the wrong rows"):
        rounds.time_in_turn({"right": lambda: [1], "faulty": lambda: [1, 2]}, 1, [1])


def test_duckdb_keeps_the_rows_that_python_does(daemon, capsys):
    pytest.importorskip("duckdb")
    nouns = wordnet.nouns()
    in_duckdb.compare(Client(daemon.url), nouns[::400], nouns[1::100], rounds=1)
    assert "placer, forced" in capsys.readouterr().out


def test_duckdb_keeps_a_forced_order():
    """Left to itself, it would soon try the second predicate first, and raise its error."""
    database = pytest.importorskip("duckdb").connect()
    predicates = ["md5(n::TEXT) <> '' AND n % 2 = 0", "if(n % 2 = 1, error('too early'), n < 10)"]
    query = f"SELECT count(*) FROM range(500000) AS t(n) WHERE {in_duckdb.forced(predicates)}"
    assert database.execute(query).fetchone() == (5,)
