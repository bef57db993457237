"""Recognises answers that turn flux away, such as a challenge or status 429."""

from typing import NamedTuple

from detect.challenge_page import is_block_page
from flux.net.pacing import MAX_RETRY_AFTER, retry_after
from flux.responses.capture import Capture
from flux.responses.challenge import is_challenge
from flux.responses.failure import Failure, Reason
from seeds import wayback

WORDPRESS_COM = "wordpress.com"


class Refusal(NamedTuple):
    cause: str  # in words for the user
    wait: float = 0.0  # seconds without requests that the server demands
    may_be_private_page: bool = False  # a private blog or a closed API answers alike
    may_be_firewall: bool = False  # a firewall that guards single URLs answers alike


def read_refusal(answer: Capture | Failure, *, of_service: bool) -> Refusal | None:
    """The refusal in an answer, if it is a challenge, a 429 or a 403.

    A service, such as an archive, also throttles with 503, and bans by refusing connections.
    """
    if isinstance(answer, Failure):
        if of_service and answer.reason == Reason.CONNECTION:
            return Refusal(f"no connection: {answer.detail}")
        return None
    if answer.is_memento:
        return None
    wait = retry_after(answer)
    if wait is None:
        wait = wayback.PENALTY if of_service and answer.status == 429 else 0.0
    if is_challenge(answer):
        return Refusal("a challenge", wait, may_be_firewall=not wait)
    if answer.status == 429 or (of_service and answer.status == 503):
        return Refusal(f"status {answer.status}", wait)
    if answer.status == 403 and not (of_service and wayback.refuses_the_query(answer.body)):
        return Refusal("status 403", wait, may_be_private_page=True, may_be_firewall=not wait)
    return None


def is_overloaded(capture: Capture) -> bool:
    """Whether the status tells of the server's present state, and so nothing about the page."""
    if capture.is_memento:
        return False
    return capture.status in (408, 429) or (capture.status >= 500 and capture.status != 501)


def is_lasting_block(capture: Capture) -> bool:
    """Whether a firewall has shut flux out of the site, for longer than is worth waiting."""
    if capture.is_memento or not is_block_page(capture.body, capture.status):
        return False
    wait = retry_after(capture)
    return wait is None or wait > MAX_RETRY_AFTER


def is_from_wordpress_com(capture: Capture) -> bool:
    """WordPress.com names itself in a header, also for blogs with a domain of their own."""
    return capture.header("host-header").lower() == WORDPRESS_COM
