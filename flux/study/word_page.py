"""The page of one word, as a file that needs no other.

`flux serve` draws the same macros, of report/templates/word_parts.html, from `page_values`.
"""

from collections.abc import Callable
from typing import Any

from flux.lines import printable
from flux.progress import Progress, silent
from flux.report.axes import period_number, time_ticks, value_ticks
from flux.report.plot_series import Plotted, highest_shown
from flux.report.render import report_environment
from flux.search.corpus_index import Queried
from flux.search.functions import public_function
from flux.search.hits import Hit
from flux.search.questions import Question, WordQuestion
from flux.study.word_profile import Attestation, WordProfile, word_profile
from seeds import wayback


def page_values(
    profile: WordProfile,
    link: Callable[[Question], str] | None = None,
    link_to_hit: Callable[[Hit], str] | None = None,
) -> dict[str, Any]:
    """What the macros take. The callbacks give the addresses of a question and of a hit's post."""
    return {
        "word": profile,
        "chart": _chart(profile),
        "link": link,
        "link_to_hit": link_to_hit,
        "web_address": _web_address,
        "in_wayback": _in_wayback,
    }


def render_word(profile: WordProfile) -> str:
    template = report_environment().get_template("word.html")
    return printable(template.render(page=page_values(profile)))


def _word_page(corpus: Queried, question: WordQuestion, progress: Progress = silent) -> str:
    """The HTML of a self-contained page on a word: its forms, first uses, trend and examples."""
    return render_word(word_profile(corpus, question, progress))


word_page = public_function("word_page", WordQuestion, _word_page)


def _chart(profile: WordProfile) -> dict[str, Any] | None:
    """The bars and ticks of the trend, placed in percent of its width and height."""
    unit = profile.period
    rows = [row for row in profile.trend if row[unit]]
    if not any(row["hits"] for row in rows):
        return None
    (series,) = Plotted.of({"": rows}).series
    ticks = value_ticks(highest_shown([(series, row) for row in rows]))
    first, last, highest = period_number(rows[0][unit]), period_number(rows[-1][unit]), ticks[-1][0]
    width, most_tokens = 100 / (last - first + 1), max(row["tokens"] for row in rows)

    def x_of(period: int) -> float:
        return round(width * (period - first + 0.5), 2)

    def y_of(rate: float) -> float:
        return round(100 - 100 * min(rate / highest, 1), 2)

    bars = [
        {
            "row": row,
            "x": x_of(period_number(row[unit])),
            "y": y_of(row["per_million"]),
            "low": y_of(row["per_million_low"]),
            "high": y_of(row["per_million_high"]),
            "size": round(max(100 * row["tokens"] / most_tokens, 4), 2),
            "is_thin": series.is_thin(row),
            "is_cut": row["per_million"] > highest,
        }
        for row in rows
    ]
    return {
        "bars": bars,
        "width": round(min(0.72 * width, 9), 2),
        "rates": [(y_of(rate), label) for rate, label in ticks],
        "periods": [(x_of(period), label) for period, label in time_ticks(unit, first, last)],
    }


def _web_address(url: str | None) -> str | None:
    """An address from a blog is linked only if following it can run nothing."""
    return url if url and url.startswith(("http://", "https://")) else None


def _in_wayback(use: Attestation) -> str | None:
    """Where the Wayback Machine shows its copy nearest to the use, if it has any."""
    origin = use.post.provenance
    time = origin.time if origin and origin.source == "wayback" else use.certain_from
    digits = "".join(filter(str.isdigit, time or ""))[:14]
    address = _web_address(use.hit.url)
    return address and f"{wayback.ORIGIN}/web/{digits or '*'}/{address}"
