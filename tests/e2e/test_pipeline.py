"""The Python kit: profiling functions, running a plan, and re-planning, with the real daemon."""

import asyncio
import contextlib
import gc
import itertools
import math
import random
import subprocess
import sys
import threading
import time
import weakref
from types import SimpleNamespace

import pytest
from harness import PATIENCE_SECONDS, ROOT
from placer_client import (
    Client,
    Filter,
    FilterError,
    Pipeline,
    Remote,
    Replan,
    aprofile,
    calling,
    profile,
)
from placer_client.replanning import has_drifted


def even(row):
    return row % 2 == 0


def small(row):
    return row % 100 < 10


def plan(*order):
    return {"status": "optimal", "placement": [{"processor": "local", "services": list(order)}]}


def pipeline_of(filters, *order, objective="latency", **fields):
    return Pipeline(filters, {"objective": objective, "input_size": 10, **fields}, plan(*order))


def columns(instance):
    return {service["name"]: service["passes"] for service in instance["services"]}


def test_a_profile_is_an_instance_whose_plan_costs_what_it_says(daemon):
    filters = [Filter(even, price=1), Filter(small, price=2)]
    instance = profile(filters, range(1000), objective="cost")
    result = Client(daemon.url).solve(instance)
    pipeline = Pipeline(filters, instance, result)
    assert list(pipeline.run(range(5000, 6000))) == [
        row for row in range(5000, 6000) if even(row) and small(row)
    ]
    assert pipeline.order == ("even", "small")
    assert (pipeline.counters["small"].rows_in, pipeline.counters["small"].rows_out) == (500, 50)
    assert sum(each.cost for each in pipeline.counters.values()) == pytest.approx(result["cost"])


def test_a_profile_states_the_remote_limits(daemon):
    async def batch(rows):
        await asyncio.sleep(0.01)
        return [row < 5 for row in rows]

    remote = Remote(concurrency=2, batch_size=4, max_rate=1000, uses={"tokens": 3})
    instance = profile([Filter(batch, remote=remote), even], range(8), quotas={"tokens": 9000})
    described = instance["services"][0]["remote"]
    assert described.pop("call_time") >= 0.009
    assert described == {"concurrency": 2, "batch_size": 4, "max_rate": 1000, "uses": {"tokens": 3}}
    assert columns(instance) == {"batch": "11111000", "even": "10101010"}
    instance["services"][0]["remote"]["call_time"] = 0.01
    assert Client(daemon.url).solve(instance)["calls"][0]["service"] == "batch"


def test_a_filter_sees_only_rows_that_its_leaders_passed():
    def halves_evenly(row):
        assert even(row)
        return even(row // 2)

    instance = profile([Filter(halves_evenly, after=[even]), even], range(8))
    assert columns(instance) == {"halves_evenly": "10001000", "even": "10101010"}
    assert instance["services"][0]["after"] == ["even"]
    with pytest.warns(UserWarning) as doubts:
        profile([even, Filter(halves_evenly, after=["even"])], [1, 3])
    assert "'even' kept none of 2 rows" in str(doubts[0].message)
    assert "no row reached 'halves_evenly'" in str(doubts[1].message)


@pytest.mark.parametrize(
    ("budget", "rows"), [({"max_cost": 1}, 19), ({"max_calls": 10}, 19), ({"max_cost": 0.1}, 1)]
)
def test_a_budget_is_used_up_and_never_passed(budget, rows):
    called = []

    async def paid(row):
        called.append(row)
        return True

    instance = profile([even, Filter(paid, after=[even], price=0.1)], itertools.count(), **budget)
    assert (len(columns(instance)["paid"]), len(called)) == (rows, (rows + 1) // 2)


def test_a_budget_for_no_row_is_refused():
    with pytest.raises(ValueError, match="does not pay for one"):
        profile([Filter(even, price=2)], range(9), max_cost=1)


@pytest.mark.parametrize("remote", [None, Remote(concurrency=3)])
def test_a_filter_that_raises(remote):
    def inverse(row):
        return 1 / row < 0.4

    def column(on_error):
        return columns(profile([Filter(inverse, remote=remote, on_error=on_error)], range(4)))

    with pytest.warns(UserWarning, match="raised on 1 of 4 rows, the last time ZeroDivisionError"):
        assert column("drop") == {"inverse": "0001"}
        assert column("keep") == {"inverse": "1001"}
    with pytest.raises(FilterError, match="'inverse' raised ZeroDivisionError.*after") as raised:
        column("raise")
    assert raised.value.rows == [0]
    pipeline = pipeline_of([Filter(inverse, remote=remote, on_error="drop")], "inverse")
    assert list(pipeline.run([0, 5, 0])) == [5]
    assert pipeline.counters["inverse"].errors == 2


async def async_even(row):
    return even(row)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [lambda row: True], "no name of its own"),
        (lambda: [even, Filter(small, name="even")], "two filters are named 'even'"),
        (lambda: [Filter(even, after=[small])], "after 'small', which is not one"),
        (lambda: [Filter(even, after="small")], "after is a list"),
        (lambda: [Filter(even, after=[small]), Filter(small, after=[even])], "circle"),
        (lambda: [Filter(even, remote=Remote(uses={"tokens": 1}))], "allowance in quotas"),
        (lambda: [Filter(even, remote=Remote(concurrency=0))], "whole number from 1"),
        (lambda: [Filter(even, remote=True)], "remote is Remote"),
        (lambda: [Filter(len, remote=Remote(batch_size=2))], "as many outcomes"),
        (lambda: [Filter(lambda row: async_even(row), name="f")], "async def"),
    ],
)
def test_a_mistake_in_the_filters_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        profile(make(), range(4))


def test_a_plan_for_other_filters_is_refused():
    filters = [even, Filter(small, after=[even])]
    with pytest.raises(ValueError, match="differ in small"):
        pipeline_of(filters, "even")
    with pytest.raises(ValueError, match="runs 'small' before 'even'"):
        pipeline_of(filters, "small", "even")
    with pytest.raises(ValueError, match="different remote limits"):
        pipeline_of([even], "even", services=[{"name": "even", "remote": {"max_rate": 5}}])
    with pytest.raises(TypeError, match="that of a job"):
        Pipeline(filters, {}, {"state": "succeeded"})
    with pytest.raises(TypeError, match="takes a Client"):
        Replan("http://127.0.0.1:8642")
    with pytest.raises(ValueError, match="no plan: too slow"):
        Pipeline(filters, {}, {"status": "infeasible", "reason": "too slow", "placement": None})


def test_the_concurrency_is_reached_and_shared_by_the_data_sets():
    together = threading.Barrier(3, timeout=PATIENCE_SECONDS)
    inside, most = set(), []

    def call(rows):
        inside.add(rows[0])
        most.append(len(inside))
        together.wait()
        inside.remove(rows[0])
        return map(even, rows)

    filters = [Filter(call, remote=Remote(concurrency=3, batch_size=2))]
    # No data set has three batches, so the barrier needs calls from two.
    pipeline = pipeline_of(filters, "call", objective="period", input_size=4)
    assert list(pipeline.run(range(6))) == [0, 2, 4]
    assert (max(most), pipeline.counters["call"].calls) == (3, 3)


def test_rates_and_shared_quotas_are_kept():
    starts = {"a": [], "b": []}

    def recorder(name, **limits):
        async def record(_):
            starts[name].append(time.monotonic())
            return True

        return Filter(record, name=name, remote=Remote(concurrency=8, **limits))

    filters = [recorder("a", max_rate=100, uses={"q": 1}), recorder("b", uses={"q": 4})]
    begun = time.monotonic()
    list(pipeline_of(filters, "a", "b", objective="period", quotas={"q": 400}).run(range(30)))
    assert all(at - begun > k / 100 - 0.003 for k, at in enumerate(starts["a"]))
    spent = sorted([(at, 1) for at in starts["a"]] + [(at, 4) for at in starts["b"]])
    before = itertools.accumulate((units for _, units in spent), initial=0)
    assert all(
        at - begun > units / 400 - 0.003 for (at, _), units in zip(spent, before, strict=False)
    )


def test_stopping_early_ends_the_calls_under_way():
    under_way = set()

    async def stuck(row):
        under_way.add(row)
        try:
            while row > 0 or 1 not in under_way:
                await asyncio.sleep(0.001)
            return True
        finally:
            under_way.remove(row)

    filters = [Filter(stuck, remote=Remote(concurrency=2))]
    rows = pipeline_of(filters, "stuck", objective="period", input_size=1).run(itertools.count())
    assert (next(rows), under_way) == (0, {1})
    rows.close()
    assert not under_way


def test_a_faulty_filter_shows_early_and_the_profile_so_far_is_kept():
    paid = []

    def dear(row):
        paid.append(row)
        return True

    with pytest.raises(FilterError) as raised:
        profile([dear, Filter(lambda row: 1 / (row - 5) < 0, name="faulty")], range(1000))
    assert len(paid) == 8
    assert columns(raised.value.instance) == {"dear": "1111", "faulty": "1111"}


def test_a_thread_may_raise_stop_iteration_or_return_a_generator():
    def first(rows):
        return (next(iter(row)).isalpha() for row in rows)

    remote = Filter(first, remote=Remote(batch_size=1), on_error="drop")
    assert list(pipeline_of([remote], "first").run(["a", "", "b"])) == ["a", "b"]
    plain = Filter(lambda row: next(iter(row)) > "", name="first", remote=Remote(), on_error="drop")
    assert list(pipeline_of([plain], "first").run(["a", "", "b"])) == ["a", "b"]


def test_calls_go_on_while_a_local_filter_or_the_reader_is_busy():
    is_local, saw_local, is_read, saw_read = (threading.Event() for _ in range(4))

    async def remote(row):
        for signal, answer in [(is_local, saw_local), (is_read, saw_read)] * row:
            while not signal.is_set():
                await asyncio.sleep(0.001)
            answer.set()
        return True

    def local(_):
        assert threading.current_thread() is threading.main_thread()
        is_local.set()
        return saw_local.wait(PATIENCE_SECONDS)

    pipeline = pipeline_of([remote, local], "remote", "local", objective="period", input_size=1)
    rows = pipeline.run([0, 1])
    assert next(rows) == 0
    is_read.set()
    assert saw_read.wait(PATIENCE_SECONDS)
    assert list(rows) == [1]


def test_ctrl_c_stops_at_once_and_what_was_spent_is_counted():
    def interrupted(row):
        if row == 3:
            raise KeyboardInterrupt
        return True

    filters = [async_even, Filter(interrupted, price=1)]
    pipeline = pipeline_of(filters, "interrupted", "async_even", objective="cost")
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        list(pipeline.run(range(100)))
    assert pipeline.counters["interrupted"].cost == 4
    assert threading.active_count() <= threads


def test_rows_before_a_failing_source_come_out():
    def source():
        yield from range(25)
        raise OSError

    async def read(kept):
        async for row in pipeline.arun(source()):
            kept.append(row)

    pipeline = pipeline_of([async_even], "async_even", objective="cost")
    for consume in (lambda k: k.extend(pipeline.run(source())), lambda k: asyncio.run(read(k))):
        kept = []
        with pytest.raises(OSError):
            consume(kept)
        assert kept == list(range(0, 25, 2))


def test_a_finished_data_set_does_not_wait_for_an_async_source():
    async def source():
        yield 2
        await asyncio.Event().wait()

    async def main():
        pipeline = pipeline_of([async_even], "async_even", objective="period", input_size=1)
        async with contextlib.aclosing(pipeline.arun(source())) as rows:
            return await asyncio.wait_for(anext(rows), PATIENCE_SECONDS)

    assert asyncio.run(main()) == 2


def test_inside_an_event_loop():
    async def source():
        for row in range(25):
            yield row

    async def main():
        assert columns(await aprofile([async_even], range(4))) == {"async_even": "1010"}
        pipeline = pipeline_of([async_even], "async_even", objective="cost")
        assert list(pipeline.run([1, 2])) == [2]
        return [row async for row in pipeline.arun(source())]

    assert asyncio.run(main()) == list(range(0, 25, 2))


class Drifting:
    """Two filters of one price, whose rows pass them with the chances in `shares`."""

    def __init__(self, client, min_gain):
        self.shares = (0.2, 0.8)
        self.random = random.Random(1)
        filters = [Filter(lambda row, k=k: row[k], name="ab"[k], price=1) for k in range(2)]
        instance = profile(
            filters, [self.row() for _ in range(500)], objective="cost", input_size=50
        )
        self.first = client.solve(instance)
        replan = Replan(client, share=0.5, sample_rows=200, min_gain=min_gain)
        self.pipeline = Pipeline(filters, instance, self.first, replan=replan)

    def row(self):
        return [self.random.random() < share for share in self.shares]

    def run_until(self, condition):
        end = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < end
            rows = [self.row() for _ in range(100)]
            assert list(self.pipeline.run(rows)) == [row for row in rows if all(row)]


def test_a_drift_changes_the_plan(daemon):
    drifting = Drifting(Client(daemon.url), min_gain=0.1)
    assert drifting.pipeline.order == ("a", "b")
    drifting.shares = (0.9, 0.1)
    drifting.run_until(lambda: drifting.pipeline.order == ("b", "a"))
    assert drifting.pipeline.result["gain"] >= 0.1


def test_a_gain_under_the_least_keeps_the_plan(daemon):
    drifting = Drifting(Client(daemon.url), min_gain=0.6)
    drifting.shares = (0.9, 0.1)
    drifting.run_until(lambda: drifting.pipeline.result is not drifting.first)
    assert drifting.pipeline.result["kept_current"]
    assert drifting.pipeline.order == ("a", "b")


def test_a_pipeline_outlives_its_daemon(daemon, caplog):
    drifting = Drifting(Client(daemon.url, retries=0), min_gain=0.1)
    daemon.stop()
    drifting.shares = (0.9, 0.1)
    drifting.run_until(lambda: caplog.text.count("keeping the present plan: no answer") >= 2)
    assert drifting.pipeline.order == ("a", "b")


def test_chance_is_not_taken_for_a_drift():
    def sample(kept, seconds=1.0, other=("1" * 50 + "0" * 50)):
        column = "1" * kept + "0" * (100 - kept)
        services = [("a", column, seconds), ("b", other, 1.0)]
        return {"services": [{"name": n, "passes": p, "work": w} for n, p, w in services]}

    assert not has_drifted(sample(50), sample(60, 1.2), "ab")
    assert has_drifted(sample(50), sample(80), "ab")
    assert has_drifted(sample(50), sample(50, 1.3), "ab")
    # Each keeps as much as before, but no longer the same rows.
    assert has_drifted(sample(50), sample(50, other="0" * 50 + "1" * 50), "ab")


@pytest.mark.parametrize("remote", [None, Remote()])
@pytest.mark.parametrize(
    "answer", [lambda: [False], lambda: (False, "why"), lambda: iter([]), lambda: "no"]
)
def test_an_answer_that_only_looks_true_is_refused(answer, remote):
    with pytest.raises(TypeError, match="not True or False.*batch_size"):
        profile([Filter(lambda _: answer(), name="f", remote=remote, on_error="keep")], [1])


def test_other_answers_count_as_in_python():
    def same(row):
        return row

    assert columns(profile([same], [None, 0, "", [], 2, object()])) == {"same": "000011"}


def test_a_remote_filter_that_exits_ends_the_run():
    program = (
        "import sys; from placer_client import *; profile([Filter(sys.exit, remote=Remote())], [7])"
    )
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=ROOT / "src/python", timeout=10, check=False)
    assert done.returncode == 7


def test_a_pipeline_does_not_keep_the_loop_of_every_run():
    loops = weakref.WeakSet()

    async def call(_):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0.002)
        return True

    pipeline = pipeline_of([call], "call", objective="period", input_size=1)
    for _ in range(5):
        list(pipeline.run(range(3)))
    gc.collect()
    assert len(loops) <= 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: Remote(max_rate="3000/min"),
        lambda: Remote(max_rate=math.inf),
        lambda: Remote(uses={"q": "2kB"}),
        lambda: Remote(uses={"q": -1}),
        lambda: Filter(even, price="0.1"),
        lambda: profile([even], [1, 2], quotas={"q": "3000/min"}),
        lambda: pipeline_of([even], "even", time_unit="s", quotas={"q": "3000/min"}),
        lambda: pipeline_of(
            [Filter(even, remote=Remote(max_rate=50))],
            "even",
            services=[{"name": "even", "remote": {"max_rate": "3000/min"}}],
        ),
    ],
)
def test_a_limit_is_a_plain_number(make):
    with pytest.raises(ValueError, match="must be a plain number"):
        make()


def test_no_rate_or_time_is_read_in_the_wrong_unit(daemon):
    client = Client(daemon.url)
    for remote, quotas in (Remote(max_rate=900), {}), (Remote(uses={"q": 1}), {"q": 900}):
        filters = [Filter(even, remote=remote)]
        instance = profile(filters, range(2), quotas=quotas) | {"time_unit": "min"}
        with pytest.raises(ValueError, match='time_unit must be "s"'):
            Pipeline(filters, instance, client.solve(instance))

    instance = profile([even], range(2)) | {"max_latency": "2min"}
    Pipeline([even], instance, client.solve(instance), replan=Replan(client))
    in_ms = instance | {"time_unit": "ms"}
    assert list(Pipeline([even], in_ms, client.solve(in_ms)).run(range(3))) == [0, 2]
    with pytest.raises(ValueError, match='time_unit must be "s"'):
        Pipeline([even], in_ms, client.solve(in_ms), replan=Replan(client))
    instance["services"][0]["work"] = "40us"
    with pytest.raises(ValueError, match="that profile.. made"):
        Pipeline([even], instance, client.solve(instance), replan=Replan(client))


def test_the_written_order_is_predicted_and_can_be_run(daemon):
    filters = [Filter(even, price=1), Filter(small, price=1)]
    instance = profile(filters, range(1000), objective="cost")
    result = Client(daemon.url).solve(instance)
    written, planned = (Pipeline(filters, instance, each) for each in (result["current"], result))
    assert (written.order, planned.order) == (("even", "small"), ("small", "even"))
    assert list(written.run(range(1000))) == list(planned.run(range(1000)))
    before, after = (sum(c.cost for c in each.counters.values()) for each in (written, planned))
    assert result["gain"] == pytest.approx(1 - after / before)


@pytest.mark.parametrize(
    ("arrives", "late", "next_at"), [(0, 0.01, 2), (0, 1, 2.988), (5, 0, 5.998)]
)
def test_a_short_delay_is_made_up_for_but_not_a_pause(monkeypatch, arrives, late, next_at):
    now = arrives

    async def oversleep(seconds):
        nonlocal now
        now += seconds + late

    monkeypatch.setattr(calling, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(calling, "asyncio", SimpleNamespace(sleep=oversleep))
    rate = calling._Rate(free_at=1)
    asyncio.run(calling._wait_for_turn([(rate, 1)]))
    assert rate.free_at == pytest.approx(next_at)


def test_a_pipeline_passes_the_daemons_warnings_on(daemon):
    filters = [Filter(bool)]
    instance = profile(filters, range(100), objective="cost")
    with pytest.warns(UserWarning, match="every plan costs 0"):
        Pipeline(filters, instance, Client(daemon.url).solve(instance))
