"""The shapes of the daemon's answers. They are plain dictionaries: later releases may add keys."""

from typing import Any, Literal, TypedDict


class Fault(TypedDict):
    """Something wrong with an instance, and where, as a JSON Pointer."""

    pointer: str
    detail: str


class Violation(Fault):
    """A rule that a plan breaks."""

    code: str


class InputWarning(Fault):
    """An entry of `warnings`: input that is valid but probably not meant."""

    code: str


BottleneckKind = Literal["processor", "service", "quota"]


class Call(TypedDict):
    """A remote service's calls for one data set, and what they do to the period and the latency."""

    service: str
    calls: float
    load: float
    wait: float


# Python 3.10 has no NotRequired, so keys that may be absent go in a base class.
class _StageExtras(TypedDict, total=False):
    wait_time: float
    cost: float


class Stage(_StageExtras):
    """One processor's part of a plan. `wait_time` needs a remote service, and `cost` a price."""

    processor: str
    services: list[str]
    replicas: int
    receive_time: float
    compute_time: float
    send_time: float
    cycle_time: float
    rows_out: float
    data_in: float
    data_out: float


class _EvaluationExtras(TypedDict, total=False):
    time_unit: str
    calls: list[Call]


class Evaluation(_EvaluationExtras):
    """What a given plan costs, and the rules that it breaks."""

    period: float
    latency: float
    cost: float
    throughput: float | None
    bottleneck: str
    bottleneck_kind: BottleneckKind
    placement: list[Stage]
    violations: list[Violation]


class Result(TypedDict, total=False):
    """A solve's outcome. There is a plan if `status` is "optimal" or "feasible"."""

    time_unit: str
    problem: str
    complexity: Literal["polynomial", "np-hard"]
    algorithm: str
    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    stop_reason: str | None
    reason: str
    value: float | None
    lower_bound: float | None
    gap: float | None
    period: float | None
    latency: float | None
    cost: float | None
    throughput: float | None
    bottleneck: str | None
    bottleneck_kind: BottleneckKind | None
    solve_ms: float
    work: float
    placement: list[Stage] | None
    calls: list[Call]
    current: Evaluation
    gain: float | None
    kept_current: bool
    explanation: dict[str, Any]
    frontier: list["Result"]
    warnings: list[InputWarning]


class Size(TypedDict):
    services: int
    processors: int


class _JobExtras(TypedDict, total=False):
    name: str | None
    labels: dict[str, str]
    problem: str | None
    size: Size | None


class Job(_JobExtras):
    """While it runs, and after a cancel, `result` is the best plan so far.

    A daemon of release 1.0 sends no `name`, `labels`, `problem` or `size`.
    """

    id: str
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    created_at: str
    started_at: str | None
    finished_at: str | None
    expires_at: str | None
    attempts: int
    result: Result | None
    error: dict[str, Any] | None


class JobList(TypedDict):
    """A page of jobs, whose results leave out the plan. `next_cursor` is None on the last."""

    jobs: list[Job]
    next_cursor: str | None
