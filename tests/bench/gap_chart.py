"""Draws certified gap against time, on logarithmic axes, as SVG."""

import math
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 400, 250  # Of a panel.
LEFT, RIGHT, TOP, BOTTOM = 62, 24, 34, 40
TIMES = {0.1: "0.1 ms", 1: "1 ms", 10: "10 ms", 100: "100 ms", 1000: "1 s", 10_000: "10 s"}
GAPS = {1: "100%", 0.01: "1%", 1e-4: "0.01%", 1e-6: "proved"}
LINE, MARKS = "#1f6feb", ("#c2410c", "#6b21a8")


@dataclass(frozen=True)
class Panel:
    title: str
    curve: list[tuple[float, float]]  # (ms, gap)
    marks: dict[str, tuple[float, float]]  # Where each other solver ended.


def _x(ms: float) -> float:
    along = math.log10(min(max(ms, 0.1), 10_000) / 0.1) / 5
    return round(LEFT + along * (WIDTH - LEFT - RIGHT), 1)


def _y(gap: float) -> float:
    along = -math.log10(min(max(gap, 1e-6), 1)) / 6
    return round(TOP + along * (HEIGHT - TOP - BOTTOM), 1)


def _text(x: float, y: float, words: str, anchor: str, style: str = 'fill="#444"') -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def _panel(panel: Panel) -> list[str]:
    parts = [_text(LEFT, 20, panel.title, "start", 'font-weight="bold" fill="#111"')]
    for ms, label in TIMES.items():
        parts.append(f'<path d="M{_x(ms)} {TOP}V{HEIGHT - BOTTOM}" stroke="#e3e3e3"/>')
        parts.append(_text(_x(ms), HEIGHT - BOTTOM + 18, label, "middle"))
    for gap, label in GAPS.items():
        parts.append(f'<path d="M{LEFT} {_y(gap)}H{WIDTH - RIGHT}" stroke="#e3e3e3"/>')
        parts.append(_text(LEFT - 8, _y(gap) + 4, label, "end"))
    corners = list(dict.fromkeys((round(_x(ms)), round(_y(gap))) for ms, gap in panel.curve))
    path = f"M{corners[0][0]} {corners[0][1]}" + "".join(f"H{x}V{y}" for x, y in corners[1:])
    parts.append(f'<path d="{path}" fill="none" stroke="{LINE}" stroke-width="2"/>')
    parts.append(f'<circle cx="{corners[-1][0]}" cy="{corners[-1][1]}" r="4" fill="{LINE}"/>')
    for k, (ms, gap) in enumerate(panel.marks.values()):
        ring = f'r="{4 + 3 * k}" fill="none" stroke="{MARKS[k]}" stroke-width="2"'
        parts.append(f'<circle cx="{_x(ms)}" cy="{_y(gap)}" {ring}/>')
    return parts


def draw(panels: list[Panel]) -> str:
    """Two panels to a row, above a key."""
    height = HEIGHT * math.ceil(len(panels) / 2) + 24
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * WIDTH} {height}" role="img"'
        ' font-family="sans-serif" font-size="12">',
        "<title>Certified gap over time</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for k, panel in enumerate(panels):
        place = f"translate({k % 2 * WIDTH} {k // 2 * HEIGHT})"
        parts += [f'<g transform="{place}">', *_panel(panel), "</g>"]
    parts.append(_text(LEFT, height - 12, "— placer's certified gap", "start", f'fill="{LINE}"'))
    for k, name in enumerate(panels[0].marks):
        words, style = f"○ where {name} ended", f'fill="{MARKS[k]}"'
        parts.append(_text(LEFT + 190 * (k + 1), height - 12, words, "start", style))
    return "\n".join([*parts, "</svg>", ""])
