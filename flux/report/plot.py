"""Counts as a figure for a paper.

The SVG has no style sheet, script or ids, so it can stand inside a page with a strict content
security policy. Lines differ in dashes and marks as well as colour, for print in grey.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from textwrap import wrap
from typing import Any

from lxml import etree
from rich.cells import cell_len, set_cell_size

from flux.corpus.texts.facets import TIMES
from flux.errors import UsageError
from flux.lines import printable
from flux.report.axes import period_number, time_ticks, value_ticks
from flux.report.plot_series import (
    THIN_SHARE,
    Counted,
    Plotted,
    Row,
    Series,
    highest_shown,
    value_name,
)

Point = tuple[float, float]
Link = Callable[[str, Any], str]  # from a label and a row's value, or values, to an address

_SVG = "http://www.w3.org/2000/svg"
_PENS = (  # colour, dashes, mark
    ("#000000", "none", "m-3,0a3,3 0 1 0 6,0a3,3 0 1 0 -6,0"),
    ("#0072b2", "7 3", "m-3,-3h6v6h-6z"),
    ("#d55e00", "2 2", "m0,-4l4,7h-8z"),
    ("#009e73", "9 3 2 3", "m0,-4l4,4l-4,4l-4,-4z"),
    ("#aa4499", "14 4", "m0,4l4,-7h-8z"),
    ("#666666", "2 5", "m-1,-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z"),
)
_GREY = "#555555"
_MEASURES = ("per_million", "per_million_low", "per_million_high")
_MEASURE = "Hits per million tokens, with 95% interval"
_WIDTH, _RIGHT, _HEIGHT = 640, 610, 280
_LINE, _LETTER = 18, 7  # the room that text takes
_MOST_MARKS, _MOST_VALUES = 40, 25
_LEFT, _STRIP = 80, 32  # where the axis of a trend stands, and the height of its bars of tokens
_BEYOND = {"up": "m-3,6l3,-6l3,6m-3,-6v12", "right": "m-6,-3l6,3l-6,3m6,-3h-12"}  # arrows
_THIN = f"Hollow: under {THIN_SHARE:.0%} of the average number of tokens."


def plot_counts(counts: Counted, *, link: Link | None = None) -> str:
    """An SVG of the rows that `count_corpus` gave for each label, all by the same columns.

    Years, months and days become lines with a band, and other values dots with whiskers.
    With `link`, each point that has hits can be clicked.
    """
    plotted = Plotted.of(counts)
    svg = etree.Element(f"{{{_SVG}}}svg", nsmap={None: _SVG})
    by = " and ".join(plotted.columns)
    _add(svg, "title", f"{', '.join(counts)}: hits per million tokens by {by}")
    _add(svg, "rect", width="100%", height="100%", fill="#ffffff")
    top = _draw_legend(svg, [series.name for series in plotted.series])
    draw = _draw_trend if plotted.axis in TIMES else _draw_values
    height = draw(svg, plotted, top, link)
    svg.attrib.update({"viewBox": f"0 0 {_WIDTH} {height}", "role": "group" if link else "img"})
    svg.attrib.update({"width": str(_WIDTH), "height": str(height), "font-size": "12"})
    svg.set("font-family", "Helvetica, Arial, sans-serif")
    return etree.tostring(svg, encoding="unicode", pretty_print=True)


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


def _draw_trend(svg: etree._Element, plotted: Plotted, top: int, link: Link | None) -> int:
    by = plotted.axis
    dated = [{period_number(r[by]): r for r in each.rows if r[by]} for each in plotted.series]
    periods = sorted({number for rows in dated for number in rows})
    if not periods:
        raise UsageError(f"There is nothing to plot: none of these texts has a {by}.")
    points = [(each, row) for each in plotted.series for row in each.rows if row[by]]
    ticks = value_ticks(highest_shown(points))
    bottom, span, highest = top + _HEIGHT, periods[-1] - periods[0] + 1, ticks[-1][0]

    def at(period: int, value: float = 0) -> Point:
        x = _LEFT + (_RIGHT - _LEFT) * (period - periods[0] + 0.5) / span
        return x, bottom - _HEIGHT * min(value, highest) / highest

    for value, label in ticks:
        y = at(0, value)[1]
        _line(svg, [(_LEFT, y), (_RIGHT, y)], "#dddddd" if value else "#000000", 0.75)
        _add(svg, "text", label, x=_LEFT - 6, y=y + 4, text_anchor="end")
    turned = f"translate(14 {top + _HEIGHT // 2}) rotate(-90)"
    _add(svg, "text", _MEASURE, transform=turned, text_anchor="middle")
    for series, rows, pen in zip(plotted.series, dated, _PENS, strict=False):
        group = _add(svg, "g", fill=pen[0])
        if aside := 3 * _PENS.index(pen):  # so that no whisker hides another
            group.set("transform", f"translate({aside if span <= _MOST_MARKS else 0})")
        _draw_curve(group, series, rows, pen, at, highest, span)
    for series, row in points:
        point = at(period_number(row[by]), row["per_million"])
        _draw_link(svg, plotted, series, row, point, link)
    bottom = _draw_tokens(svg, plotted, lambda n: at(n)[0], (_RIGHT - _LEFT) / span, bottom + 8)
    for period, label in time_ticks(by, periods[0], periods[-1]):
        x = at(period)[0]
        _line(svg, [(x, bottom), (x, bottom + 4)], "#000000", 0.75)
        _add(svg, "text", label, x=x, y=bottom + _LINE, text_anchor="middle")
    undated = any(not row[by] for each in plotted.series for row in each.rows)
    label = by.capitalize() + (f" (texts with no known {by} are left out)" if undated else "")
    _add(svg, "text", label, x=(_LEFT + _RIGHT) / 2, y=bottom + 40, text_anchor="middle")
    return _draw_notes(svg, plotted, points, highest, bottom + 50)


def _draw_curve(
    group: etree._Element,
    series: Series,
    rows: Mapping[int, Row],
    pen: tuple[str, str, str],
    at: Callable[[int, float], Point],
    highest: float,
    span: int,
) -> None:
    """The line passes over thin periods, which get a hollow mark of their own."""
    colour, dashes, mark = pen
    solid = (row for row in rows.values() if not series.is_thin(row))
    # A band that leaves the plot would only tint it.
    has_whiskers = span <= _MOST_MARKS and any(row[_MEASURES[2]] > highest for row in solid)
    for adjoining in _unbroken(sorted(rows)):
        run = [period for period in adjoining if not series.is_thin(rows[period])]
        line, low, high = ([at(n, rows[n][name]) for n in run] for name in _MEASURES)
        if len(run) == 1 or has_whiskers:
            for whisker in zip(low, high, strict=True):
                _line(group, list(whisker), colour, 2, opacity=0.25)
        elif run:
            _add(group, "polygon", points=_points(low + high[::-1]), opacity=0.14)
        if len(run) > 1:
            _line(group, line, colour, stroke_dasharray=dashes)
        for point in line if len(run) == 1 or span <= _MOST_MARKS else ():
            _add(group, "path", d=f"M{_points([point])}{mark}")
    for period, row in rows.items():
        if series.is_thin(row):
            shape = _BEYOND["up"] if row["per_million"] > highest else mark
            _draw_hollow(group, at(period, row["per_million"]), shape, colour)


def _draw_tokens(
    svg: etree._Element, plotted: Plotted, x_of: Callable[[int], float], width: float, top: int
) -> int:
    """Bars that show how much text each period has; in a cross-table, in its largest cell."""
    tokens: dict[int, int] = {}
    for row in (row for each in plotted.series for row in each.rows if row[plotted.axis]):
        period = period_number(row[plotted.axis])
        tokens[period] = max(tokens.get(period, 0), row["tokens"])
    most, bottom = max(tokens.values()), top + _STRIP
    bars = "".join(
        f"M{x_of(period):.1f},{bottom}v{-max(_STRIP * count / most, 0.5):.1f}"
        for period, count in tokens.items()
    )
    _add(svg, "path", d=bars, stroke="#b0b0b0", stroke_width=min(max(width * 0.8, 0.5), 40.0))
    for text, y in ((f"{most:,}", top + 10), ("tokens", top + 24)):
        _add(svg, "text", text, x=_LEFT - 6, y=y, text_anchor="end", fill=_GREY, font_size=10)
    return bottom


def _draw_values(svg: etree._Element, plotted: Plotted, top: int, link: Link | None) -> int:
    by = plotted.axis
    hits: Counter[object] = Counter()
    for row in (row for each in plotted.series for row in each.rows):
        hits[row[by]] += row["hits"]
    values = [value for value, _ in hits.most_common(_MOST_VALUES)]
    points = [(each, row) for each in plotted.series for row in each.rows if row[by] in values]
    ticks = value_ticks(highest_shown(points))
    names = [_shortened(value_name(value), 36) for value in values]
    left, step = max(80, 34 + _LETTER * max(map(cell_len, names))), 12 + 9 * len(plotted.series)
    bottom, highest = top + step * len(values), ticks[-1][0]

    def x_of(value: float) -> float:
        return left + (_RIGHT - left) * min(value, highest) / highest

    for value, label in ticks:
        x = x_of(value)
        _line(svg, [(x, top), (x, bottom)], "#dddddd" if value else "#000000", 0.75)
        _add(svg, "text", label, x=x, y=bottom + _LINE, text_anchor="middle")
    for n, name in enumerate(names):
        _add(svg, "text", name, x=left - 8, y=top + step * (n + 0.5) + 4, text_anchor="end")
    for n, (series, (colour, dashes, mark)) in enumerate(zip(plotted.series, _PENS, strict=False)):
        group = _add(svg, "g", fill=colour)
        for row in (row for row in series.rows if row[by] in values):
            y = top + step * values.index(row[by]) + 10.5 + 9 * n
            dot, low, high = ((x_of(row[name]), y) for name in _MEASURES)
            if series.is_thin(row):
                shape = _BEYOND["right"] if row["per_million"] > highest else mark
                _draw_hollow(group, dot, shape, colour)
            else:
                _line(group, [low, high], colour, stroke_dasharray=dashes)
                _add(group, "path", d=f"M{_points([dot])}{mark}")
            _draw_link(group, plotted, series, row, dot, link)
    cut = f"; the {len(values)} values with most hits" if len(values) < len(hits) else ""
    label = f"{_MEASURE}, by {by}{cut}"
    _add(svg, "text", label, x=_RIGHT, y=bottom + 40, text_anchor="end")
    return _draw_notes(svg, plotted, points, highest, bottom + 50)


def _draw_hollow(parent: etree._Element, point: Point, shape: str, colour: str) -> None:
    _add(parent, "path", d=f"M{_points([point])}{shape}", fill="none", stroke=colour, opacity=0.6)


def _draw_link(
    parent: etree._Element,
    plotted: Plotted,
    series: Series,
    row: Row,
    point: Point,
    link: Link | None,
) -> None:
    if link and row["hits"]:
        anchor = _add(parent, "a", href=link(series.query, plotted.values_of(row)))
        rate = f"{row['per_million']:,.1f} per million"
        _add(anchor, "title", f"{series.name}, {value_name(row[plotted.axis])}: {rate}")
        _add(anchor, "circle", cx=point[0], cy=point[1], r=9, opacity=0)


def _draw_notes(
    svg: etree._Element,
    plotted: Plotted,
    points: Sequence[tuple[Series, Row]],
    highest: float,
    top: int,
) -> int:
    """What a reader must know of the marks, and of what the plot does not show."""
    thin = [row for series, row in points if series.is_thin(row)]
    solid = [row for series, row in points if not series.is_thin(row)]
    notes = {
        _THIN: bool(thin),
        "Arrow: such a value beyond the axis.": any(r["per_million"] > highest for r in thin),
        "Intervals are cut at the end of the axis.": any(r[_MEASURES[2]] > highest for r in solid),
        f"Series with fewer hits that are not shown: {plotted.omitted:,}.": plotted.omitted > 0,
    }
    lines = wrap(" ".join(note for note, applies in notes.items() if applies), 110)
    for number, line in enumerate(lines):
        _add(svg, "text", line, x=_LEFT, y=top + 8 + 14 * number, fill=_GREY, font_size=10)
    return top + 14 * len(lines)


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
