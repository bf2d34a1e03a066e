"""What the client raises."""

from typing import Any

from .answers import Fault, Job


class PlacerError(Exception):
    """The base of every error of this package."""


class ApiError(PlacerError):
    """The daemon refused a request. `code` is stable; `errors` points at each faulty field."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        super().__init__(status, problem)
        self.status = status
        self.problem = problem
        self.code: str = problem.get("code", "http_error")
        self.errors: list[Fault] = problem.get("errors", [])

    def __str__(self) -> str:
        summary = self.problem.get("detail") or self.problem.get("title", "")
        faults = (f"  {fault['pointer']}: {fault['detail']}" for fault in self.errors)
        return "\n".join([f"{self.status} {self.code}: {summary}", *faults])


class Unreachable(PlacerError):
    """No answer came, even after retries."""


class WaitTimeout(PlacerError):
    """The job had not ended in time. It goes on, and `job` holds its best plan so far."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return f"job {self.job['id']} is still {self.job['state']}"


class FilterError(PlacerError):
    """A filter raised `__cause__` on `rows`: one row, or a batch.

    From a profile, `instance` is that of the rows finished before, if there are any.
    """

    def __init__(self, name: str, rows: list[Any], error: Exception) -> None:
        super().__init__(name, rows, error)
        self.name = name
        self.rows = rows
        self.instance: dict[str, Any] | None = None

    def __str__(self) -> str:
        return (
            f"{self.name!r} raised {self.args[2]!r}. If it relies on another filter to drop such"
            ' rows, name that in its after; otherwise give it on_error="drop" or "keep".'
        )
