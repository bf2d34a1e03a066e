"""Prints Markdown tables of times and gaps."""

PROVED = 1e-6


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str, labels: int = 1) -> None:
    print()
    row(*headings)
    print("|" + "---|" * labels + "--:|" * (len(headings) - labels))


def figure(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def duration(ms: float) -> str:
    return f"{figure(ms / 1000)} s" if ms >= 999.5 else f"{figure(ms)} ms"


def percent(fraction: float) -> str:
    return f"{figure(100 * fraction)}%" if fraction > PROVED else "0"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
