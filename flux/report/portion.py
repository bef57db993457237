"""The figures of some of a corpus's texts: those of a subcorpus, or of a deposit.

What was dropped or never downloaded meets no filter, so these figures say nothing of it.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from extract.model import Comment
from flux.corpus.census import Census
from flux.corpus.snapshot import Snapshot
from flux.corpus.tei_files import Validation
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selecting import selected
from flux.corpus.texts.selection import Selection
from flux.progress import Progress
from flux.report.figures import Figures, ReportTable
from flux.report.survey import SurveyedPost, write_survey
from flux.report.totals import merge
from flux.store.database import connect_temporary

_TOTALS = (
    "posts", "posts_with_doubts", "comments", "pingbacks", "reactions", "tokens", "post_tokens",
    "comment_tokens", "first_capture", "last_capture", "tokens_since_2022_11",
    "tokens_perhaps_since_2022_11",
)  # fmt: skip
_TABLES = ("years", "languages", "tags", "categories", "licences", "signals", "corrections")
_QUERIES = {
    "blogs": """SELECT url, title, posts, comments, tokens, completeness FROM blogs
        ORDER BY tokens DESC, url""",
    "verdicts": """SELECT completeness, count(*) AS blogs, sum(posts) AS posts FROM blogs
        GROUP BY 1 ORDER BY 1""",
}


@dataclass(frozen=True, slots=True)
class Portion:
    totals: dict[str, Any]
    tables: dict[str, ReportTable]


def measure(snapshot: Snapshot, threads: Iterable[SurveyedPost]) -> Portion:
    """A blog's threads must come together."""
    with TemporaryDirectory() as scratch, closing(connect_temporary()) as database:
        write_survey(survey := Path(scratch, "survey"), threads)
        counts = merge(snapshot, database, [survey])
        database.execute("DELETE FROM blogs WHERE NOT surveyed")
        figures = Figures(database, counts, Census(), Validation())
        totals, all_tables = figures.totals(), figures.tables()
        tables = {name: all_tables[name] for name in _TABLES}
        for name, query in _QUERIES.items():
            rows = database.execute(query)
            tables[name] = ReportTable([column[0] for column in rows.description], rows.fetchall())
    return Portion({"blogs": totals["blogs_seen"]} | {n: totals[n] for n in _TOTALS}, tables)


def selected_threads(
    snapshot: Snapshot, selection: Selection, progress: Progress
) -> Iterator[SurveyedPost]:
    """Each post and comment is judged by itself, as in a query."""
    roles = Roles(snapshot)
    for done, post in enumerate(snapshot.posts(has_blog=selection.has_blog), 1):
        if texts := selected(post, selection, roles, split_comments=True):
            comments = tuple(text.source for text in texts if isinstance(text.source, Comment))
            yield SurveyedPost(replace(post, comments=comments), with_post=texts[0].kind == "post")
        progress("Report", done, None)
