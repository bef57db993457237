"""Signals: a site's wishes that do not name flux, such as `ai-train=no` or a ban on CCBot.

flux records them with each post, and the user decides which to heed.
"""

import re
from collections.abc import Iterable

# Crawlers that gather text for corpora and language models, and tokens that stand for that use.
CRAWLERS = (
    "AI2Bot", "Amazonbot", "anthropic-ai", "Applebot-Extended", "Bytespider", "CCBot",
    "ChatGPT-User", "Claude-Web", "ClaudeBot", "cohere-ai", "Diffbot", "FacebookBot",
    "Google-Extended", "GPTBot", "ImagesiftBot", "meta-externalagent", "OAI-SearchBot", "omgili",
    "omgilibot", "PerplexityBot", "SentiBot", "Timpibot", "Webzio-Extended", "YouBot",
)  # fmt: skip
USES = ("ai-train", "ai-input", "search", "train-ai", "train-genai", "bots")
NOAI = "noai"
ANY = "any"
SIGNALS = (*(f"{use}=no" for use in USES), NOAI, *(f"ban={name}" for name in CRAWLERS))

_REFUSED_USE = re.compile(rf"(?<![\w/-])({'|'.join(USES)})\s*=\s*no?\b", re.IGNORECASE)
_LINE = re.compile(r"^\s*content-(?:signals?|usage)\s*:[ \t]*(/\S*)?([^#]*)", re.IGNORECASE)
_AGENT = re.compile(r"^[ \t]*user[ -]?agent[ \t]*:[ \t]*([\w-]+)", re.IGNORECASE)


def refused_uses(value: str) -> list[str]:
    """The signals in the value of a `Content-Signal` or `Content-Usage` line or header."""
    return [f"{use.lower()}=no" for use in _REFUSED_USE.findall(value)]


def signal_lines(robots_txt: str) -> list[tuple[str, str]]:
    """Each refused use in a robots.txt, for whichever agent, with the pattern of its paths."""
    lines = filter(None, map(_LINE.match, robots_txt.splitlines()))
    return [(signal, line[1] or "/") for line in lines for signal in refused_uses(line[2])]


def named_crawlers(robots_txt: str) -> list[str]:
    """The `CRAWLERS` that a robots.txt addresses."""
    named = {line[1].lower() for line in map(_AGENT.match, robots_txt.splitlines()) if line}
    return [name for name in CRAWLERS if name.lower() in named]


def matching(signals: Iterable[str], names: Iterable[str]) -> list[str]:
    """The signals that are named: in full, by either side of their `=`, or as `any`."""
    wanted = {name.lower() for name in names}
    return [signal for signal in signals if wanted & _names_of(signal.lower())]


def _names_of(signal: str) -> set[str]:
    return {ANY, signal, *signal.split("=")}
