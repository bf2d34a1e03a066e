"""The planner example against a real daemon and real tiers. No test here depends on a timing."""

import re
import subprocess
import sys

import pytest
from harness import PATIENCE_SECONDS, PLACERD, ROOT, clean_environment

EXAMPLE = ROOT / "docs/examples/planner"
sys.path[:0] = [str(EXAMPLE), str(ROOT / "src/python")]

import chain  # noqa: E402
import demo  # noqa: E402
import planner  # noqa: E402
import reviews  # noqa: E402
from placer_client import Client  # noqa: E402


@pytest.fixture(scope="module")
def tiers():
    with chain.start_chain() as running:
        yield running


@pytest.fixture
def client(daemon):
    return Client(f"http://127.0.0.1:{daemon.port}")


def profile_without_noise(tiers, near_paris, seed):
    """Real counts of rows and bytes, with the times that an idle machine would measure."""
    measured = planner.profile(tiers, reviews.generate(1, 200, near_paris, seed))
    for processor in measured["processors"]:
        processor["speed"] = chain.TIER_SPEEDS[processor["name"]]
    for service in measured["services"]:
        counters = service["measured"]
        seconds = reviews.QUERY[service["name"]].seconds_per_row * counters["rows_in"]
        counters["time"] = seconds / chain.TIER_SPEEDS[counters["on"]]
    return measured


def test_one_command_runs_every_plan_and_gets_the_same_rows():
    done = subprocess.run(
        [EXAMPLE / "run", "--placerd", PLACERD, "--batches", "2", "--rows", "40"],
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    lines = re.findall(
        r"^([a-z -]+?)(?: +\d+ +\d+ +[+-][\d.]+%){2}  (.*)$", done.stdout, re.MULTILINE
    )
    names = [*demo.STRATEGIES, *demo.STRATEGIES, "old plan", "re-planned"]
    assert [name for name, _ in lines] == names
    for _, plan in lines:
        assert sorted(re.findall(r"\w+", plan)) == sorted(reviews.QUERY)
    assert re.findall(r"\w+", lines[0][1]) == list(reviews.QUERY)
    assert len(re.findall(r"Every plan returned the same [1-9]\d* of 80 rows", done.stdout)) == 3
    assert "Simulated by sleeping" in done.stdout


def test_a_plan_that_loses_a_filter_is_caught(client, tiers):
    stages = [{"processor": tier, "services": []} for tier in chain.TIER_SPEEDS]
    stages[0]["services"] = ["recent"]
    with pytest.raises(RuntimeError, match="wrong rows"):
        demo.Demo(client, tiers, 2, 20).compare("", {"faulty": {"placement": stages}}, 0.3)


@pytest.mark.parametrize("objective", ["latency", "period"])
def test_no_simple_order_beats_placer(client, tiers, objective):
    measured = profile_without_noise(tiers, demo.NEAR_PARIS, seed=1)
    written, cheapest, best = (
        strategy(client, measured, objective) for strategy in demo.STRATEGIES.values()
    )
    assert best["status"] == "optimal"
    assert best["value"] <= cheapest["value"] * (1 + 1e-6) < written["value"]
    assert best["latency"] < cheapest["latency"]


def test_noise_keeps_the_plan_and_a_drift_changes_it(client, tiers):
    first = planner.best_plan(client, profile_without_noise(tiers, demo.NEAR_PARIS, 1), "latency")
    plan = demo.plan_of(first)
    assert plan["edge"][0] == "nearby"

    resampled = profile_without_noise(tiers, demo.NEAR_PARIS, seed=2)
    steady = planner.replan(client, resampled, "latency", plan)
    assert steady["kept_current"]
    assert demo.plan_of(steady) == plan

    drifted = profile_without_noise(tiers, demo.NEAR_PARIS_AFTER_DRIFT, seed=3)
    changed = planner.replan(client, drifted, "latency", plan)
    assert not changed["kept_current"]
    assert changed["gain"] >= planner.MIN_GAIN
    assert "nearby" not in demo.plan_of(changed)["edge"][:1]
