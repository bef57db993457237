"""Checking the fields and values that a decision sets."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches

from extract.markup.text import one_line
from extract.model import Post
from flux.corpus.blog_descriptions import FIGURES
from flux.corpus.census import BlogSummary
from flux.corpus.curation import FIELDS
from flux.corpus.decisions import CONFIRMED, RULING, Scope
from flux.corpus.texts.facets import FACETS
from flux.curate.row_stamps import ROW_STAMP
from flux.errors import UsageError
from flux.options import hint
from flux.text.language import normalise_language
from tei.values import web_address, when

# The names that records, tables and queries have already.
OF_FLUX = {
    *FACETS, *Post.__slots__, *BlogSummary.__slots__, "target", "text", "word", "lemma", "pos",
    "quoted", "filename", "quotes", "comment_quotes", "datetime", "modified_datetime", "lc",
    "listings", "comment_listings", "verdict", "detail", ROW_STAMP, *FIGURES, CONFIRMED, RULING,
}  # fmt: skip
_COLUMN = re.compile(r"[a-z][a-z0-9_]*")  # what CWB takes as the name of an attribute


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def check_field(name: str, scope: Scope, columns: Collection[str]) -> None:
    """`columns` are the makers' own, which blogs and posts can have."""
    if name in FIELDS[scope] or (name in columns and scope != "comment"):
        return
    if scope == "post" and name in FIELDS["blog"]:
        raise UsageError(f"{name} is set for a whole blog, by its URL, and not for a post.")
    known = [*FIELDS[scope], *(columns if scope != "comment" else ())]
    is_new = scope != "comment" and name not in OF_FLUX
    own = f" To make it a column of your own, add --column {name}." if is_new else ""
    raise UsageError(f"A {scope} has no field {name!r} that can be set.{hint(name, known)}{own}")


def check_column(name: str) -> str:
    if name in OF_FLUX:
        raise UsageError(f"{name!r} is a column of flux's own. Choose another name.")
    if not _COLUMN.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a column. Use a to z, digits and _.")
    return name


def looks_mistyped(name: str, known: Collection[str]) -> bool:
    return bool(get_close_matches(name, known, cutoff=0.8))


def checked_value(name: str, text: str) -> str:
    """The value as it is stored. An empty one clears the field."""
    text = one_line(text)
    if not text:
        return ""
    if name == "date":
        return _date(text)
    if name == "language":
        if not (code := normalise_language(text)):
            raise UsageError(f"{text!r} is not a language code. Use ISO 639, such as de or en.")
        return code
    if name == "licence" and not web_address(text):
        raise UsageError(f"{text!r} is not the URL of a licence.")
    if name in ("categories", "tags"):
        return "|".join(dict.fromkeys(filter(None, map(str.strip, text.split("|")))))
    return text


def _date(text: str) -> str:
    typed = text.replace(" ", "T", 1)
    with suppress(ValueError):  # which also reads an offset such as +0200
        typed = datetime.fromisoformat(typed).isoformat() if "T" in typed else typed
    date = when(typed)
    if not date or date[:4] > str(datetime.now().year + 1):
        raise UsageError(f"{text!r} is no date like 2014-05, 2014-05-31 or 2014-05-31T10:00.")
    return date
