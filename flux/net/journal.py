"""What a session tells its owner about requests, so that they can be archived and replayed."""

from typing import Protocol

from flux.warc.capture import Capture


class Journal(Protocol):
    """Sees every request: redirect hops, retries and robots.txt too. Its exceptions propagate."""

    def recall(self, method: str, url: str) -> Capture | None:
        """The latest response that this visit has recorded, which then replaces the request.

        The session asks again for what may have been a passing fault, such as a 503.
        """

    def before_request(self, url: str) -> None:
        """A real request is about to be sent. Raise to prevent it."""

    def record(self, capture: Capture) -> None:
        """A real response, whole or truncated: the body decoded, the headers as sent."""


class NoJournal:
    def recall(self, method: str, url: str) -> Capture | None:
        return None

    def before_request(self, url: str) -> None:
        pass

    def record(self, capture: Capture) -> None:
        pass
