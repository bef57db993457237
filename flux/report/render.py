"""Fill the templates of the page and of the data sheet."""

import platform
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from textwrap import fill
from typing import Any

import tomli_w
from babel import Locale
from jinja2 import Environment, PackageLoader, StrictUndefined

from flux.corpus.audit import Accuracy, accuracies, audit_origin
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.corpus.texts.selection import Selection
from flux.report.axes import value_ticks
from flux.report.citation import Citation, subcorpus_title
from flux.report.figures import Figures, ReportTable
from flux.report.portion import Portion
from flux.settings import Settings
from flux.store.sampling_methods import read_methods
from flux.version import FLUX_VERSION

_ROWS = 250  # the page never needs more of a table
_SOURCES = 100
# The libraries on which texts and verdicts depend.
_LIBRARIES = ("lxml", "w3lib", "trafilatura", "py3langid", "babel", "regex")

_MEANINGS = {
    "kept": "In the corpus",
    "not_a_post": "A listing, static page or attachment",
    "not_found": "The server has no such post",
    "challenge": "A CAPTCHA or browser check stood in its place",
    "protected": "Behind a password",
    "truncated": "The download was cut off",
    "oversized": "Too large to parse",
    "unreadable": "Could not be parsed",
    "opted_out": "The site asks not to be indexed or mined",
    "gone": "The blog has since deleted it",
    "short": "Too few words",
    "undated": "No plausible date",
    "language": "Not in a chosen language",
    "licence": "Not under a chosen licence",
    "spam": "Marked as spam, adult or shop",
    "duplicate": "The same text as an earlier post",
    "near_duplicate": "Nearly the same text as an earlier post",
    "paywalled": "Only a teaser: the rest is for paying readers",
    "reblog": "Another blog's post, without words of the reblogger's own",
    "placeholder": "Only a notice, such as that the post is in another language",
    "excluded": "Set aside by a decision of the corpus's makers",
    "sampled_out": "Beyond the limit for its blog or for the corpus",
}


def render_page(
    head: Mapping[str, Any], tables: Mapping[str, ReportTable], figures: Figures, citation: Citation
) -> str:
    shown = {
        **tables,
        "ranked": figures.blogs("linked_from", "pagerank DESC"),
        "incomplete": figures.blogs(
            "completeness != 'complete' AND state IS NOT 'other_language'",
            "posts_missing DESC, comments_missing DESC",
        ),
    }
    rows = _first_rows(shown)
    rows["years"] = without_gaps(rows["years"])
    return report_environment().get_template("index.html").render(**head, **rows, citation=citation)


def render_subcorpora(settings: Settings, portions: Mapping[str, tuple[Selection, Portion]]) -> str:
    sides: list[dict[str, Any]] = [
        {"name": side, "filters": selection.described(), "totals": portion.totals}
        | {
            "citation": Citation.of(
                settings, portion.totals["last_capture"], subcorpus_title(side, selection)
            )
        }
        | _first_rows(portion.tables)
        for side, (selection, portion) in portions.items()
    ]
    years = [row for side in sides for row in side["years"]]
    for side in sides:
        side["years"] = without_gaps(side["years"], years)
    return (
        report_environment().get_template("comparison.html").render(name=settings.name, sides=sides)
    )


def render_datasheet(
    snapshot: Snapshot, totals: Mapping[str, Any], tables: Mapping[str, ReportTable]
) -> str:
    # The contact address is for the blogs' owners, not for everyone who gets the corpus.
    settings = asdict(snapshot.settings) | {"contact": None}
    return _datasheet(
        snapshot,
        totals,
        tables,
        settings,
        citation=Citation.of(snapshot.settings, totals["last_capture"]),
        deposit=None,
        sources=list(map(_source_name, snapshot.sources[:_SOURCES])),
        more_sources=len(snapshot.sources[_SOURCES:]),
        annotation=Annotation.of(snapshot.path),
    )


def render_deposit_sheet(
    snapshot: Snapshot,
    portion: Portion,
    settings: Mapping[str, Any],
    citation: Citation,
    **deposit: object,
) -> str:
    """Without the corpus's sources and decisions, which tell of texts that are not deposited."""
    tables = portion.tables | {"accuracy": ReportTable(Accuracy._fields, accuracies(snapshot))}
    return _datasheet(
        snapshot,
        portion.totals,
        tables,
        settings,
        deposit=deposit,
        annotation=None,
        citation=citation,
    )


def _datasheet(
    snapshot: Snapshot,
    totals: Mapping[str, Any],
    tables: Mapping[str, ReportTable],
    settings: Mapping[str, Any],
    **more: object,
) -> str:
    versions = {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    template = report_environment().get_template("datasheet.md")
    return template.render(
        totals=totals,
        settings=tomli_w.dumps({key: each for key, each in settings.items() if each is not None}),
        versions=versions,
        methods=list(map(_wrapped, read_methods(snapshot.path))),
        audit_origin=audit_origin(snapshot),
        **_first_rows({name: tables[name] for name in tables.keys() - {"blogs", "links"}}),
        **more,
    )


def _wrapped(text: str) -> str:
    """Indented, so that Markdown shows a text from a user's file as it is."""
    lines = (
        fill(line, 100, initial_indent="    ", subsequent_indent="    ")
        for line in text.splitlines()
    )
    return "\n\n".join(lines)


def _first_rows(tables: Mapping[str, ReportTable]) -> dict[str, list[dict[str, Any]]]:
    return {name: list(table.records(_ROWS)) for name, table in tables.items()}


@cache
def report_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("flux.report"),
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "number": lambda number: "–" if number is None else f"{number:,}",
        "percent": _percent,
        "size": _size,
        "count_ticks": _count_ticks,
        "language": lambda code: Locale("en").languages.get(code, code),
        "address": lambda url: re.sub(r"^https?://(?:www\.)?|/$", "", url),
    }
    environment.globals |= {"meanings": _MEANINGS, "flux_version": FLUX_VERSION}
    return environment


def _source_name(source: str) -> str:
    """On one line, and without the folders of the builder's machine."""
    return " ".join((Path(source).name if Path(source).is_absolute() else source).split())


def without_gaps(
    years: list[dict[str, Any]], others: Iterable[dict[str, Any]] = ()
) -> list[dict[str, Any]]:
    """A year without posts still takes its place on the axis, which also spans the `others`."""
    rows = {row["year"]: row for row in years}
    known = [int(row["year"]) for row in (*years, *others) if row["year"].isdigit()]
    for year in map(str, range(min(known, default=0), max(known, default=-1) + 1)):
        rows.setdefault(year, {"year": year, "posts": 0, "comments": 0, "dropped": 0, "tokens": 0})
    return [rows[year] for year in sorted(rows)]


def _count_ticks(most: int) -> list[tuple[float, str]]:
    """The ticks of an axis of counts. A shorter axis than 4 would have ticks at fractions."""
    return value_ticks(max(most, 4))


def _percent(share: float | None) -> str:
    """Never 0% for some, or 100% for less than all."""
    if share is None:
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def _size(amount: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if amount < 999.5:
            return f"{amount:.3g} {unit}"
        amount /= 1000
    return f"{amount:,.2f} TB"
