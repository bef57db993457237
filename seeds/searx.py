"""Harvesting a Searx or SearXNG instance with random tuples of seed words."""

import logging
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from seeds.batch import Batch, Position
from seeds.failures import BadFile, BadQuery, ServiceError, Unavailable
from seeds.service import Access, Reply, Service
from seeds.unpacking import Source, name_of
from seeds.wordlists import read_terms

log = logging.getLogger(__name__)

INTERVAL = 1.0
_COMMAND_SIGNS = "!:<?"  # at the start of a word they choose an engine, a language or a timeout


def read_words(source: Source, encoding: str | None = None) -> list[str]:
    """The distinct words or phrases of a file, sorted so that its order changes no query."""
    phrases = (
        " ".join(filter(None, (word.lstrip(_COMMAND_SIGNS) for word in term.split())))
        for _, term in read_terms(source, encoding)
    )
    if not (words := sorted(set(filter(None, phrases)))):
        raise BadFile(f"{name_of(source)} holds no words: give one on each line")
    return words


def make_queries(
    words: Sequence[str], size: int, count: int, seed: int, fixed: str = ""
) -> list[str]:
    """Distinct tuples, as far as there are so many, each followed by the `fixed` part.

    A higher `count` only adds to the list.
    """
    size, chance = min(size, len(words)), random.Random(seed)
    queries: dict[frozenset[str], str] = {}
    while len(queries) < min(count, math.comb(len(words), size)):
        chosen = chance.sample(words, size)
        queries.setdefault(frozenset(chosen), " ".join(f'"{w}"' if " " in w else w for w in chosen))
    return [f"{query} {fixed}".strip() for query in queries.values()]


class _ResultPage(NamedTuple):
    urls: list[str]
    failed: dict[str, str]  # engines, and what they said


@dataclass(frozen=True, slots=True)
class Searx:
    access: Access
    queries: Sequence[str]
    languages: Sequence[str] = ()
    pages: int = 10  # at most, for each query
    engines: Sequence[str] = ()
    _reported: set[str] = field(default_factory=set)

    def __call__(self, position: Position) -> Iterator[Batch]:
        service = Service(self.access, INTERVAL)
        if self.engines:
            self._check_engines(service)
        searches = [(query, code) for query in self.queries for code in self.languages or [""]]
        for number in range(position.get("search", 0), len(searches)):
            seen, failed = position.get("seen", []), position.get("failed", [])
            for page in range(position.get("page", 1), self.pages + 1):
                read = partial(_read_page, failed_before=failed)
                found = service.ask(self._url(*searches[number], page), read)
                self._report(found.failed)
                # Engines that cannot page repeat themselves, so only new URLs lead on.
                if not (new := [url for url in dict.fromkeys(found.urls) if url not in seen]):
                    break
                seen, failed = seen + new, list(found.failed)
                yield Batch(
                    new, {"search": number, "page": page + 1, "seen": seen, "failed": failed}
                )
            position = {"search": number + 1}
            yield Batch([], position)

    def _url(self, query: str, language: str, page: int) -> str:
        optional = {"language": language, "engines": ",".join(self.engines)}
        parameters = {"q": query, "format": "json", "pageno": page}
        parameters |= {name: value for name, value in optional.items() if value}
        return f"{self._base}/search?{urlencode(parameters)}"

    @property
    def _base(self) -> str:
        return (self.access.endpoint or "").removesuffix("/search")

    def _check_engines(self, service: Service) -> None:
        """Searx drops an unknown name without a word, and then lets its default engines answer."""
        known = service.ask(f"{self._base}/config", _read_engines)
        if not known:
            log.warning("The instance does not list its engines, so --engines is not checked.")
        elif unknown := [name for name in self.engines if name not in known]:
            close = get_close_matches(unknown[0].lower(), known)
            raise BadQuery(
                f"the instance has no engine {' or '.join(map(repr, unknown))}; "
                f"it has {', '.join(close or known)}{' among others' if close else ''}"
            )

    def _report(self, failed: dict[str, str]) -> None:
        for engine in sorted(failed.keys() - self._reported):
            log.warning("Results are missing from the engine %s: %s.", engine, failed[engine])
        self._reported.update(failed)


def _read_engines(reply: Reply) -> list[str]:
    """The names in the instance's configuration; none if it does not publish that."""
    try:
        return sorted(str(engine["name"]) for engine in reply.json()["engines"])
    except (Unavailable, KeyError, TypeError):
        return []


def _read_page(reply: Reply, failed_before: Sequence[str]) -> _ResultPage:
    """No results are a failure if an engine failed, unless the page before did without it too."""
    if reply.status != 200:
        raise _error(reply)
    answer = reply.json()
    try:
        urls = [str(result["url"]) for result in answer["results"] if result.get("url")]
        failed = {str(name): str(said) for name, said, *_ in answer.get("unresponsive_engines", ())}
    except (KeyError, TypeError, AttributeError, ValueError):
        raise reply.garbled() from None
    if not urls and failed.keys() - failed_before:
        causes = "; ".join(f"{engine}: {cause}" for engine, cause in failed.items())
        raise Unavailable(
            f"{reply.place} has no results because engines failed ({causes}): "
            "wait, or name others with --engines"
        )
    return _ResultPage(urls, failed)


def _error(reply: Reply) -> ServiceError:
    if reply.status == 403:
        return ServiceError(
            f"{reply.place} refuses JSON (403): "
            "add json to search.formats in the instance's settings.yml, and restart it"
        )
    turned_away = reply.status == 302 and "/search" not in reply.headers.get("location", "")
    if turned_away or (reply.status == 429 and "retry-after" not in reply.headers):
        return ServiceError(
            f"{reply.place} answered {reply.status}: its limiter allows programs 4 requests an "
            "hour, so use an instance of your own with server.limiter set to false"
        )
    return reply.error()
