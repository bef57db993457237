"""The one search box: how its text is read, and what goes along from one tab to the next."""

import re
from typing import Any

from flux.search.word_patterns import quoted_literal
from flux.web.filter_form import FILTERS
from flux.web.navigation import own_values
from flux.web.page_request import PageRequest

_LASTING = ("q", "cql", "match_case", "no_quoted", "with_code", *FILTERS)
_OF_A_ROW = ("row", "collocate", "window", "side", "within", "ignore_case")
_PATTERN = re.compile(r"""[\s(@]*(\[.|"[^"]|<\w+>.)""")
_QUOTED_PHRASE = re.compile(r'"(\w+(?: \w+)+)"')  # as in a search engine; no token has a space
_PLAIN_WORDS = re.compile(r"\w+( \w+)*")
_ONE_WORD = re.compile(r'\[(?:word|lemma)="([\w-]+)"(?:%c)?\]')


def is_pattern(query: str) -> bool:
    """Whether a query begins as only CQL does."""
    return bool(_PATTERN.match(query))


def reading_of(request: PageRequest) -> str:
    """The form's value for `cql`. It is "auto", unless the query was read against its look."""
    is_cql = request.get("cql", "off") != "off"
    queries = [*request.all("q"), *_compared(request)]
    if not queries or is_cql == any(map(is_pattern, queries)):
        return "auto"
    return "on" if is_cql else "off"


def settled_address(request: PageRequest) -> str | None:
    """Where a form that was just sent leads: an address that says how its query is read.

    None if the request has such an address already.
    """
    if request.get("cql") != "auto" and "row_of" not in request:
        return None
    changes: dict[str, Any] = {"row_of": None}
    if "row_of" in request and request.get("row_of") != request.get("q"):
        changes |= dict.fromkeys(_OF_A_ROW)  # a new query leaves the table's row behind
    if request.get("cql") == "auto":
        typed = {key: list(map(_unquoted, request.all(key))) for key in ("q", "also")}
        is_cql = any(is_pattern(query) for queries in typed.values() for query in queries)
        if is_cql:
            typed = {key: list(map(_as_pattern, queries)) for key, queries in typed.items()}
        changes |= {key: queries for key, queries in typed.items() if queries != request.all(key)}
        changes["cql"] = "on" if is_cql else None
    return request.link(**changes)


def tab_address(request: PageRequest, page: str) -> str:
    """Another page with this one's query and filters, but for keys that mean other things there."""
    path = page.partition("?")[0]
    if path.startswith("/label"):  # both pages of that step stay with the same lines
        return request.link(path, encoding=None)
    changes: dict[str, Any] = {"compared" if path == "/word" else "also": _compared(request)}
    if "/new-words" in (path, request.address) and path != request.address:
        changes["since"] = None
    if request.flag("rest"):
        changes |= dict.fromkeys(FILTERS)  # they name the texts that this search does not cover
    if path == "/word" and request.flag("cql"):
        changes |= {"q": word_in(request.get("q")), "cql": None, "compared": None}
    return request.link(path, _LASTING, **changes, **own_values(page))


def word_in(pattern: str) -> str | None:
    """The word of a pattern that asks for just one."""
    found = _ONE_WORD.fullmatch(pattern)
    return found[1] if found else None


def _compared(request: PageRequest) -> list[str]:
    """On a word's page, `also` holds further forms of the word."""
    return request.all("compared" if request.address == "/word" else "also")


def _unquoted(query: str) -> str:
    found = _QUOTED_PHRASE.fullmatch(query)
    return found[1] if found else query


def _as_pattern(query: str) -> str:
    """Words that are compared with a pattern must be patterns too."""
    if not _PLAIN_WORDS.fullmatch(query):
        return query
    return " ".join(f"{quoted_literal(word)}%c" for word in query.split())
