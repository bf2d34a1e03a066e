"""What a planner says about its functions."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Function = Callable[[Any], Any]


def check_amount(label: str, amount: object) -> None:
    """Only the daemon reads strings with units, and a limit must be known here to be kept."""
    if not (isinstance(amount, (int, float)) and 0 <= amount < math.inf):
        raise ValueError(f"{label} must be a plain number from 0, not {amount!r}")


def check_rate(label: str, rate: object) -> None:
    if not (isinstance(rate, (int, float)) and 0 < rate < math.inf):
        raise ValueError(
            f"{label} must be a plain number above 0, for one second, not {rate!r}:"
            " write 3000 a minute as 3000 / 60"
        )


@dataclass(frozen=True, kw_only=True)
class Remote:
    """The limits on a filter that waits for something else, such as a web service.

    With a `batch_size`, the function takes a list of rows and returns an outcome for each.
    `max_rate` is in calls a second, and `uses` gives the units of each quota that a call takes.
    """

    concurrency: int = 1
    batch_size: int | None = None
    max_rate: float | None = None
    uses: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("concurrency", "batch_size"):
            count = getattr(self, name)
            if (count is not None or name == "concurrency") and not (
                isinstance(count, int) and count >= 1
            ):
                raise ValueError(f"{name} must be a whole number from 1, not {count!r}")
        if self.max_rate is not None:
            check_rate("max_rate", self.max_rate)
        for quota, units in self.uses.items():
            check_amount(f"the use of {quota!r}", units)


class Filter:
    """A function that says whether to keep a row. It may be async, which makes it remote.

    `after` lists the filters, or their functions or names, that a row must have passed first.
    `price` is for one row. `on_error` says what becomes of a row on which the function raises.
    """

    def __init__(
        self,
        function: Function,
        *,
        name: str | None = None,
        after: "Iterable[Filter | Function | str]" = (),
        price: float = 0,
        remote: Remote | None = None,
        on_error: Literal["raise", "drop", "keep"] = "raise",
    ) -> None:
        if not callable(function):
            raise TypeError(f"a filter is a function of a row, not a {type(function).__name__}")
        if isinstance(after, (str, Filter)) or callable(after):
            raise TypeError("after is a list, even of one filter")
        if on_error not in ("raise", "drop", "keep"):
            raise ValueError(f'on_error is "raise", "drop" or "keep", not {on_error!r}')
        if not isinstance(remote, (Remote, type(None))):
            raise TypeError(f"remote is Remote(), with any limits, not {remote!r}")
        check_amount("price", price)
        self.function = function
        self.name = name or _name_of(function)
        self.after = tuple(after)
        self.price = price
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        self.remote = remote or (Remote() if self.is_async else None)
        self.on_error = on_error


def _name_of(function: Function) -> str:
    name = getattr(function, "__name__", "<lambda>")
    if name == "<lambda>":
        raise ValueError('this filter has no name of its own: write Filter(function, name="...")')
    return name


class FilterSet:
    """Filters by name, each with its leaders, in an order that keeps `after`."""

    def __init__(self, filters: Iterable[Filter | Function]) -> None:
        self.by_name: dict[str, Filter] = {}
        for entry in filters:
            each = entry if isinstance(entry, Filter) else Filter(entry)
            if self.by_name.setdefault(each.name, each) is not each:
                raise ValueError(f"two filters are named {each.name!r}: give one a name of its own")
        self.leaders = {
            name: [self._find(leader, name) for leader in each.after]
            for name, each in self.by_name.items()
        }
        self.order: list[str] = []
        while len(self.order) < len(self.by_name):
            self.order.append(self._first_ready())

    def _find(self, leader: Filter | Function | str, follower: str) -> str:
        found = [n for n, each in self.by_name.items() if leader in (n, each, each.function)]
        if len(found) != 1:
            label = getattr(leader, "name", getattr(leader, "__name__", leader))
            raise ValueError(f"{follower!r} is after {label!r}, which is not one of the filters")
        return found[0]

    def _first_ready(self) -> str:
        waiting = [name for name in self.by_name if name not in self.order]
        for name in waiting:
            if set(self.leaders[name]) <= set(self.order):
                return name
        raise ValueError(f"after makes a circle among {', '.join(waiting)}")

    def check_order(self, order: Sequence[str]) -> None:
        """A plan made for other filters must not skip one, or run one too early."""
        if sorted(order) != sorted(self.by_name):
            odd = sorted(set(order) ^ set(self.by_name)) or order
            raise ValueError(f"the plan and the filters differ in {', '.join(odd)}")
        for place, name in enumerate(order):
            for leader in self.leaders[name]:
                if leader not in order[:place]:
                    raise ValueError(f"the plan runs {name!r} before {leader!r}")
