"""Counts as a figure for a paper.

The SVG has no style sheet, script or ids, so it can stand inside a page with a strict content
security policy. Lines differ in dashes and marks as well as colour, for print in grey.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from lxml import etree
from rich.cells import cell_len, set_cell_size

from flux.corpus.texts.facets import TIMES
from flux.errors import UsageError
from flux.lines import printable
from flux.report.axes import period_number, time_ticks, value_ticks

Counted = Mapping[str, Sequence[Mapping[str, Any]]]
Point = tuple[float, float]
Link = Callable[[str, Any], str]  # from a label and a year, month or day to an address

_SVG = "http://www.w3.org/2000/svg"
_PENS = (  # colour, dashes, mark
    ("#000000", "none", "m-3,0a3,3 0 1 0 6,0a3,3 0 1 0 -6,0"),
    ("#0072b2", "7 3", "m-3,-3h6v6h-6z"),
    ("#d55e00", "2 2", "m0,-4l4,7h-8z"),
    ("#009e73", "9 3 2 3", "m0,-4l4,4l-4,4l-4,-4z"),
    ("#aa4499", "14 4", "m0,4l4,-7h-8z"),
    ("#666666", "2 5", "m-1,-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z"),
)
_MEASURES = ("per_million", "per_million_low", "per_million_high")
_MEASURE = "Hits per million tokens, with 95% interval"
_WIDTH, _RIGHT, _HEIGHT = 640, 610, 280
_LINE, _LETTER = 18, 7  # the room that text takes
_MOST_MARKS, _MOST_VALUES = 40, 25


def plot_counts(counts: Counted, *, link: Link | None = None) -> str:
    """An SVG of the rows that `count_corpus` gave for each label, all by the same column.

    Years, months and days become lines with a band, and other values dots with whiskers.
    With `link`, each point of a line can be clicked.
    """
    check_plottable(len(counts))
    columns = {next(iter(row)) for rows in counts.values() for row in rows}
    if len(columns) > 1:
        raise UsageError(f"One plot cannot show counts by {' and by '.join(sorted(columns))}.")
    if not columns:
        raise UsageError("There is nothing to plot: the counts have no rows.")
    by = columns.pop()
    svg = etree.Element(f"{{{_SVG}}}svg", nsmap={None: _SVG})
    _add(svg, "title", f"{', '.join(counts)}: hits per million tokens by {by}")
    _add(svg, "rect", width="100%", height="100%", fill="#ffffff")
    top = _draw_legend(svg, list(counts))
    if by in TIMES:
        height = _draw_trend(svg, counts, by, top, link)
    else:
        height = _draw_values(svg, counts, by, top)
    svg.attrib.update({"viewBox": f"0 0 {_WIDTH} {height}", "role": "group" if link else "img"})
    svg.attrib.update({"width": str(_WIDTH), "height": str(height), "font-size": "12"})
    svg.set("font-family", "Helvetica, Arial, sans-serif")
    return etree.tostring(svg, encoding="unicode", pretty_print=True)


def check_plottable(queries: int) -> None:
    if queries > len(_PENS):
        raise UsageError(f"A plot tells {len(_PENS)} queries apart, and these are {queries}.")


def _draw_legend(svg: etree._Element, labels: list[str]) -> int:
    """Like the other drawings, it returns where it ends."""
    x, y = 80, _LINE
    for label, (colour, dashes, mark) in zip(labels, _PENS, strict=False):
        text = _shortened(label, 70)
        width = 56 + _LETTER * cell_len(text)
        if x > 80 and x + width > _WIDTH:
            x, y = 80, y + _LINE
        _line(svg, [(x, y - 4), (x + 32, y - 4)], colour, stroke_dasharray=dashes)
        _add(svg, "path", d=f"M{x + 16},{y - 4}{mark}", fill=colour)
        _add(svg, "text", text, x=x + 38, y=y)
        x += width
    return y + _LINE


def _draw_trend(svg: etree._Element, counts: Counted, by: str, top: int, link: Link | None) -> int:
    series = [{period_number(r[by]): r for r in rows if r[by]} for rows in counts.values()]
    periods = sorted({number for rows in series for number in rows})
    if not periods:
        raise UsageError(f"There is nothing to plot: none of these texts has a {by}.")
    ticks = value_ticks(max(r["per_million_high"] for rows in series for r in rows.values()))
    left, bottom, span = 80, top + _HEIGHT, periods[-1] - periods[0] + 1

    def at(period: int, value: float = 0) -> Point:
        x = left + (_RIGHT - left) * (period - periods[0] + 0.5) / span
        return x, bottom - _HEIGHT * value / ticks[-1][0]

    for value, label in ticks:
        y = at(0, value)[1]
        _line(svg, [(left, y), (_RIGHT, y)], "#dddddd" if value else "#000000", 0.75)
        _add(svg, "text", label, x=left - 6, y=y + 4, text_anchor="end")
    for period, label in time_ticks(by, periods[0], periods[-1]):
        x = at(period)[0]
        _line(svg, [(x, bottom), (x, bottom + 4)], "#000000", 0.75)
        _add(svg, "text", label, x=x, y=bottom + _LINE, text_anchor="middle")
    turned = f"translate(14 {top + _HEIGHT // 2}) rotate(-90)"
    _add(svg, "text", _MEASURE, transform=turned, text_anchor="middle")
    for rows, (colour, dashes, mark) in zip(series, _PENS, strict=False):
        group = _add(svg, "g", fill=colour)
        for run in _unbroken(sorted(rows)):
            line, low, high = ([at(n, rows[n][name]) for n in run] for name in _MEASURES)
            if len(run) == 1:
                _line(group, low + high, colour, 3, opacity=0.3)
            else:
                _add(group, "polygon", points=_points(low + high[::-1]), opacity=0.14)
                _line(group, line, colour, stroke_dasharray=dashes)
            for point in line if len(run) == 1 or span <= _MOST_MARKS else ():
                _add(group, "path", d=f"M{_points([point])}{mark}")
    for label, rows in zip(counts, series, strict=True):
        for period, row in rows.items():
            if link and row["hits"]:
                x, y = at(period, row["per_million"])
                anchor = _add(svg, "a", href=link(label, row[by]))
                _add(anchor, "title", f"{label}, {row[by]}: {row['per_million']:,.1f} per million")
                _add(anchor, "circle", cx=x, cy=y, r=9, opacity=0)
    undated = any(not row[by] for rows in counts.values() for row in rows)
    label = by.capitalize() + (f" (texts with no known {by} are left out)" if undated else "")
    _add(svg, "text", label, x=(left + _RIGHT) / 2, y=bottom + 40, text_anchor="middle")
    return bottom + 50


def _draw_values(svg: etree._Element, counts: Counted, by: str, top: int) -> int:
    hits: dict[object, int] = {}
    for row in (row for rows in counts.values() for row in rows):
        hits[row[by]] = hits.get(row[by], 0) + row["hits"]
    values = sorted(hits, key=lambda value: -hits[value])[:_MOST_VALUES]
    series = [[row for row in rows if row[by] in values] for rows in counts.values()]
    ticks = value_ticks(max(row["per_million_high"] for rows in series for row in rows))
    names = [_shortened("(none)" if value is None else str(value), 36) for value in values]
    left, step = max(80, 34 + _LETTER * max(map(cell_len, names))), 12 + 9 * len(series)
    bottom, scale = top + step * len(values), (_RIGHT - left) / ticks[-1][0]
    for value, label in ticks:
        x = left + scale * value
        _line(svg, [(x, top), (x, bottom)], "#dddddd" if value else "#000000", 0.75)
        _add(svg, "text", label, x=x, y=bottom + _LINE, text_anchor="middle")
    for n, name in enumerate(names):
        _add(svg, "text", name, x=left - 8, y=top + step * (n + 0.5) + 4, text_anchor="end")
    for n, (rows, (colour, dashes, mark)) in enumerate(zip(series, _PENS, strict=False)):
        group = _add(svg, "g", fill=colour)
        for row in rows:
            y = top + step * values.index(row[by]) + 10.5 + 9 * n
            dot, low, high = ((left + scale * row[name], y) for name in _MEASURES)
            _line(group, [low, high], colour, stroke_dasharray=dashes)
            _add(group, "path", d=f"M{_points([dot])}{mark}")
    cut = f"; the {len(values)} values with most hits" if len(values) < len(hits) else ""
    label = f"{_MEASURE}, by {by}{cut}"
    _add(svg, "text", label, x=_RIGHT, y=bottom + 40, text_anchor="end")
    return bottom + 50


def _unbroken(periods: list[int]) -> Iterator[list[int]]:
    """No line is drawn across a period without texts: nothing is known of it."""
    for _, run in groupby(enumerate(periods), lambda pair: pair[1] - pair[0]):
        yield [period for _, period in run]


def _line(
    parent: etree._Element, points: list[Point], colour: str, width: float = 1.5, **more: Any
) -> None:
    more |= {"fill": "none", "stroke": colour, "stroke_width": width}
    _add(parent, "polyline", points=_points(points), **more)


def _add(parent: etree._Element, tag: str, text: str = "", **attributes: object) -> etree._Element:
    element = etree.SubElement(parent, f"{{{_SVG}}}{tag}")
    element.text = printable(text).replace("\ufffe", "�").replace("\uffff", "�") or None
    for name, value in attributes.items():
        shown = round(value, 2) if isinstance(value, float) else value
        element.set(name.replace("_", "-"), str(shown))
    return element


def _points(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _shortened(text: str, cells: int) -> str:
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1) + "…"
