"""The answer to "is this WordPress?", and how pieces of evidence add up to one."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import Literal

Answer = Literal["yes", "no", "unknown"]

CERTAIN = 0.9  # from this confidence on, the answer is yes

# How far each piece of evidence alone shows WordPress. The names appear in flux's output.
WEIGHTS = {
    # in headers or markup
    "api-link": 0.99,
    "x-redirect-by": 0.99,
    "x-pingback": 0.9,
    "platform-header": 0.9,
    "shortlink": 0.7,
    "generator": 0.97,
    "xmlrpc-link": 0.8,
    "core-assets": 0.95,
    "theme-assets": 0.92,
    "plugin-assets": 0.8,
    "foreign-core-assets": 0.75,
    "foreign-assets": 0.6,
    "uploads": 0.5,
    "body-class": 0.85,
    "block-markup": 0.6,
    "comment-form": 0.9,
    "inline-script": 0.8,
    # in other responses
    "rest-response": 0.99,
    "feed-generator": 0.99,
    "feed-markup": 0.9,
    "login-redirect": 0.95,
    # in URLs
    "wordpress.com-host": 0.99,
    "wordpress-path": 0.9,
    "same-blog": 0.95,
    "plain-permalink": 0.6,
    "day-permalink": 0.6,
    "month-permalink": 0.5,
    "numeric-permalink": 0.5,
    "name-permalink": 0.3,
    "wordpress-listing": 0.4,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    wordpress: Answer
    confidence: float = 0.0  # in its being WordPress, from 0 to 1; a score, not a probability
    blog: str | None = None  # the base URL, ending in a slash; never None for a yes
    api_root: str | None = None  # as advertised, ready for `detect.api.api_url`
    hosted: bool = False  # on WordPress.com
    evidence: tuple[str, ...] = ()
    claimed: str | None = None  # a base URL on another host that it names as its own, unchecked


def confidence_of(evidence: Iterable[str]) -> float:
    """Each kind of evidence counts once, and removes its share of the remaining doubt."""
    doubt = prod(1 - WEIGHTS.get(name, 0) for name in sorted(set(evidence)))
    return min(round(1 - doubt, 2), 0.99)
