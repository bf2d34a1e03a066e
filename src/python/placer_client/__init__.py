"""A client for placerd that needs only the standard library."""

from .answers import Call, Evaluation, Fault, InputWarning, Job, Result, Stage, Violation
from .async_client import AsyncClient
from .client import Client
from .errors import ApiError, PlacerError, Unreachable, WaitTimeout
from .samples import passes

__all__ = [
    "ApiError",
    "AsyncClient",
    "Call",
    "Client",
    "Evaluation",
    "Fault",
    "InputWarning",
    "Job",
    "PlacerError",
    "Result",
    "Stage",
    "Unreachable",
    "Violation",
    "WaitTimeout",
    "passes",
]
