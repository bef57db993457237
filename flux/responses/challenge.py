"""Recognises a challenge: a firewall's demand for a browser or a CAPTCHA, in place of the page."""

from detect.challenge_page import is_challenge_page
from flux.responses.capture import Capture

# The headers by which firewalls mark a challenge, with the values that mean one.
_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-amzn-waf-action": ("challenge", "captcha"),
    "x-vercel-mitigated": ("challenge",),
    "sg-captcha": ("challenge",),
}


def is_challenge(capture: Capture) -> bool:
    """Whether the headers, or else the page, show a challenge."""
    if any(capture.header(name).lower() in values for name, values in _HEADERS.items()):
        return True
    may_be_html = not capture.content_type or "html" in capture.content_type.lower()
    return may_be_html and is_challenge_page(capture.body, capture.status)
