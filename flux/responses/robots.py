"""Reads robots.txt by RFC 9309."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin

from protego import Protego

from extract.markup.decode import decode
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.signals import named_crawlers, signal_lines

AGENT = "flux"  # the product token that robots.txt, X-Robots-Tag and meta tags can name
MAX_SIZE = 512 * 1024
MAX_CRAWL_DELAY = 300.0
LIFETIME = timedelta(hours=24)

# Owners copy a name from their log, with its version. Only the product token counts.
_AFTER_THE_TOKEN = re.compile(r"(user[ -]?agent[ \t]*:[ \t]*[\w-]+)(?:/|[ \t]+\()[^\r\n]*", re.I)


class Robots:
    """The rules of one origin's robots.txt. Without a text, everything is allowed."""

    def __init__(self, text: str = "", url: str = "") -> None:
        self.text = text
        self._rules = Protego.parse(_AFTER_THE_TOKEN.sub(r"\1", text))
        self.crawl_delay = self._rules.crawl_delay(AGENT) or 0.0
        self._crawlers = named_crawlers(text)
        # A signal's paths are patterns like those of any rule.
        self._signals = [
            (signal, Protego.parse(f"User-agent: *\nDisallow: {paths}"))
            for signal, paths in dict.fromkeys(signal_lines(text))
        ]
        sitemaps = []
        for sitemap in self._rules.sitemaps:
            with suppress(ValueError):
                sitemaps.append(urljoin(url, sitemap))
        self.sitemaps = tuple(dict.fromkeys(sitemaps))

    def signals(self, url: str) -> set[str]:
        """The signals for a URL: the other crawlers that it is closed to, and its refused uses."""
        bans = {f"ban={name}" for name in self._crawlers if not self._rules.can_fetch(url, name)}
        return bans | {signal for signal, rule in self._signals if not rule.can_fetch(url, AGENT)}

    def refusal(self, url: str) -> Failure | None:
        """Why flux may not fetch `url`, or None if it may."""
        if not self._rules.can_fetch(url, AGENT):
            return Failure(url, Reason.ROBOTS, "robots.txt disallows it")
        if self.crawl_delay > MAX_CRAWL_DELAY:
            detail = f"robots.txt asks for {self.crawl_delay:g} s between requests"
            return Failure(url, Reason.CRAWL_DELAY, detail)
        return None


def read_robots(answer: Capture | Failure) -> Robots | Failure:
    """The rules that follow from a request for robots.txt. A failure means: fetch nothing."""
    if isinstance(answer, Failure):
        if answer.reason in (Reason.REDIRECT_LOOP, Reason.BAD_URL):
            return Robots()  # "unavailable", like a 404
        if answer.reason in (Reason.TRUNCATED, Reason.BAD_ENCODING):
            return Failure(answer.url, Reason.ROBOTS_UNREACHABLE, answer.detail)
        return answer
    if answer.status >= 500:
        detail = f"robots.txt gave status {answer.status}"
        return Failure(answer.url, Reason.ROBOTS_UNREACHABLE, detail)
    if not 200 <= answer.status < 300:
        return Robots()
    body = answer.body
    if answer.truncated:  # half a line could allow more than the whole one
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    # The RFC prescribes UTF-8, whatever the server declares.
    return Robots(decode(body, "text/plain; charset=utf-8"), answer.url)


def is_stale(time: datetime) -> bool:
    """Whether a robots.txt that was fetched at `time` must be fetched again."""
    return datetime.now(UTC) - time > LIFETIME
