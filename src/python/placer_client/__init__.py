"""A client for placerd, and a kit that profiles and runs filters, on the standard library alone."""

from .answers import Call, Evaluation, Fault, InputWarning, Job, JobList, Result, Stage, Violation
from .async_client import AsyncClient
from .calling import Counters
from .client import Client
from .errors import ApiError, FilterError, PlacerError, Unreachable, WaitTimeout
from .filters import Filter, Remote
from .pipeline import Pipeline
from .profiling import aprofile, profile
from .replanning import Replan
from .samples import passes

__all__ = [
    "ApiError",
    "AsyncClient",
    "Call",
    "Client",
    "Counters",
    "Evaluation",
    "Fault",
    "Filter",
    "FilterError",
    "InputWarning",
    "Job",
    "JobList",
    "Pipeline",
    "PlacerError",
    "Remote",
    "Replan",
    "Result",
    "Stage",
    "Unreachable",
    "Violation",
    "WaitTimeout",
    "aprofile",
    "passes",
    "profile",
]
