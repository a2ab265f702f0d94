"""Turns the platforms' figures into tables and a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from statistics import geometric_mean

from .platforms import POCL_SETTINGS, Result


def best(results: Iterable[Result]) -> Result:
    return min(results, key=lambda result: (result.status != "measured", result.value))


@dataclass(frozen=True)
class Row:
    name: str
    tuff: Result
    pocl: Result
    intel: Result

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the better peer Tuff is."""
        peer = best((self.pocl, self.intel))
        return peer.value / self.tuff.value if peer.value and self.tuff.value else None


Groups = dict[str, list[Row]]


def compare(rows: list[str], results: dict[str, dict[str, Result]], worst_first: bool) -> Groups:
    groups: Groups = {}
    for row in sorted(rows, key=lambda row: not row.startswith("kernels/")):
        group, name = row.split("/", 1)
        found = {platform: figures.get(row, Result("-")) for platform, figures in results.items()}
        pocl = best(found[setting] for setting in POCL_SETTINGS)
        groups.setdefault(group, []).append(Row(name, found["tuff"], pocl, found["intel"]))
    if worst_first:
        for members in groups.values():
            members.sort(key=lambda row: row.ratio or 0)
    return groups


def figure(result: Result) -> str:
    if result.status != "measured":
        return result.status
    return f"{result.value:.{0 if result.value >= 100 else 1 if result.value >= 10 else 2}f} {result.unit}"


def summary(rows: list[Row]) -> str:
    ratios = [row.ratio for row in rows if row.ratio]
    if not ratios:
        return "No row has a figure for both Tuff and a peer."
    mean = geometric_mean(ratios)
    return f"Geometric mean of {len(ratios)} of {len(rows)} rows: {mean:.2f}x. Lowest: {min(ratios):.2f}x."


def overview(groups: Groups) -> str:
    return "\n".join(f"- `{group}`. {summary(rows)}" for group, rows in groups.items())


def table(group: str, rows: list[Row], markdown: bool) -> str:
    lines = [[group, "Tuff", "PoCL", "Intel", "Ratio"]]
    for row in rows:
        lines.append(
            [row.name, *map(figure, (row.tuff, row.pocl, row.intel)), f"{row.ratio:.2f}x" if row.ratio else "-"]
        )
    if markdown:
        lines.insert(1, ["---", "--:", "--:", "--:", "--:"])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "".join(f"{cells[0]:28}{''.join(f'{cell:>12}' for cell in cells[1:])}\n" for cells in lines) + summary(rows)


def tables(groups: Groups, markdown: bool) -> str:
    return "\n\n".join(table(group, rows, markdown) for group, rows in groups.items())


def chart(groups: Groups) -> str:
    """An SVG picture with a bar for each row, from 1x to its ratio on a logarithmic scale."""
    bars = [
        (f"{group}/{name}", ratio)
        for group, rows in groups.items()
        for ratio, name in sorted(((row.ratio, row.name) for row in rows if row.ratio), reverse=True)
    ]
    octaves = [0.0, 1.0, *(math.log2(ratio) for _, ratio in bars)]
    low, high = math.floor(min(octaves)), math.ceil(max(octaves))
    left, width, top, pitch = 230, 520, 50, 15
    bottom = top + pitch * len(bars)

    def x_of(ratio: float) -> float:
        return round(left + width * (math.log2(ratio) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 50}" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20" font-size="14">Speed relative to the better of PoCL and Intel\'s runtime</text>',
    ]
    for mark in (2.0**octave for octave in range(low, high + 1)):
        parts.append(f'<path d="M{x_of(mark)} {top}V{bottom}" stroke="{"#333" if mark == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x_of(mark)}" y="{top - 6}" text-anchor="middle">{mark:g}x</text>')
    for index, (name, ratio) in enumerate(bars):
        y = top + pitch * index + pitch // 2
        colour = "#2a6f97" if ratio >= 1 else "#c8553d"
        parts.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<path d="M{x_of(1)} {y}H{x_of(ratio)}" stroke="{colour}" stroke-width="{pitch - 4}"/>')
        parts.append(f'<text x="{x_of(max(ratio, 1)) + 4}" y="{y + 4}">{ratio:.2f}</text>')
    return "\n".join([*parts, "</svg>\n"])
