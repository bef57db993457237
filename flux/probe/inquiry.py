"""Ask a server whether it runs WordPress, in as few requests as will settle it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from detect.address import split
from detect.base import feed_owner
from detect.clues import Clue
from detect.offline import read_url
from detect.response import examine, gather, weigh
from detect.urls import belongs_to, blog_key, host_key, url_key
from detect.verdict import Verdict
from flux.net.session import Session
from flux.responses.capture import Capture
from flux.responses.failure import Failure, Reason
from flux.responses.status import redirect_target

Follow = Callable[[str], bool]  # whether a URL may be requested
T = TypeVar("T")

# Some servers and firewalls answer HEAD in these ways, and GET as they should.
_HEAD_FAILURES = {
    Reason.CONNECTION,
    Reason.TIMEOUT,
    Reason.TRUNCATED,
    Reason.REDIRECT_LOOP,
}
_HEAD_REFUSALS = (400, 403, 405, 501)
# Clues that show WordPress, but not in which folder the blog begins.
_CLUES_WITHOUT_BASE = {"x-redirect-by", "platform-header"}


async def by_either_scheme(url: str, ask: Callable[[str], Awaitable[T]]) -> T:
    """Call `ask` for `url`, and again by https if the connection by http failed.

    Lists often leave the scheme out or have an old one, and some hosts speak only https.
    """
    answer = await ask(url)
    refused = isinstance(answer, Failure) and answer.reason == Reason.CONNECTION
    if not (refused and url.startswith("http://")):
        return answer
    secure = await ask(url.replace("http", "https", 1))
    return answer if isinstance(secure, Failure) else secure


async def probe(
    session: Session, url: str, *, follow: Follow | None = None, first: Capture | None = None
) -> Verdict | Failure:
    """Find the blog that `url` is part of, starting from the response `first` if there is one.

    No URL that `follow` declines is requested. If `url` redirects to one, the answer is unknown;
    then, and if the blog names such a URL as its real address, that URL is in `claimed`.
    """
    inquiry = _Inquiry(session, follow or (lambda _: True))
    answer = first or await inquiry.head(url)
    if isinstance(answer, Failure):
        return answer
    verdict = await inquiry.judge(answer)
    if isinstance(verdict, Verdict) and verdict.wordpress == "yes" and verdict.claimed:
        return await inquiry.check_claim(verdict, answer.url)
    return verdict


class _Inquiry:
    """The requests of one probe. Each step is taken only if the cheaper ones left a doubt."""

    def __init__(self, session: Session, follow: Follow) -> None:
        self.session = session
        self.follow = follow

    async def head(self, url: str) -> Capture | Failure:
        """The answer to HEAD, or to GET if the server cannot cope with HEAD."""
        answer = await self.session.fetch(url, method="HEAD", follow=self.follow)
        if isinstance(answer, Failure) and answer.reason in _HEAD_FAILURES:
            return await self.session.fetch(url, follow=self.follow)
        return answer

    async def judge(self, page: Capture) -> Verdict | Failure:
        """Go from headers to markup to the login and the feed, until the answer is yes."""
        answer = await self._with_body(page)
        if isinstance(answer, Failure):
            return answer
        declined_target = redirect_target(answer)
        if declined_target:
            return Verdict(wordpress="unknown", evidence=("redirect",), claimed=declined_target)
        verdict = _verdict(answer)
        if verdict.wordpress == "yes":
            return await self._blog_of_feed(answer.url, verdict) or verdict
        if answer.status != 200:
            verdict = replace(verdict, evidence=(*verdict.evidence, f"status-{answer.status}"))
        if answer.status != 200 or not _is_text(answer):
            from_home_page = await self._blog_at_home_page(answer.url)
            if from_home_page:
                return from_home_page
        return await self._probe_login_and_feed(answer, verdict) or verdict

    async def check_claim(self, verdict: Verdict, url: str) -> Verdict:
        """Check a page's claim that its blog really lives at another address.

        Any page can name any host, so the claim is believed only if the blog there has the same
        page, and claims no other address itself.
        """
        claimed = verdict.claimed or ""
        same_page = _moved_to(url, old_base=verdict.blog or "", new_base=claimed)
        if not self.follow(same_page):
            return verdict
        found = await self._blog_at(same_page)
        if found:
            if blog_key(found.blog or "") == blog_key(claimed) and not found.claimed:
                return replace(found, evidence=(*verdict.evidence, "alias"))
            if host_key(found.blog or "") == split(url).host:  # the claimed address led back here
                return replace(verdict, claimed=None)
        evidence = (*verdict.evidence, f"claims:{host_key(claimed)}")
        return replace(verdict, claimed=None, evidence=evidence)

    async def _with_body(self, page: Capture) -> Capture | Failure:
        """The whole response in place of a HEAD, if that could tell more."""
        if page.method != "HEAD" or not _is_worth_reading(page):
            return page
        answer = await self.session.fetch(page.url, follow=self.follow)
        if isinstance(answer, Failure):
            return page if _verdict(page).wordpress == "yes" else answer
        return replace(answer, redirects=page.redirects + answer.redirects)

    async def _blog_at(self, url: str) -> Verdict | None:
        """The verdict on `url`, if it is a page that exists and shows WordPress."""
        answer = await self.head(url)
        if isinstance(answer, Capture):
            answer = await self._with_body(answer)
        if isinstance(answer, Failure) or answer.status != 200:
            return None
        verdict = _verdict(answer)
        return verdict if verdict.wordpress == "yes" else None

    async def _blog_of_feed(self, url: str, verdict: Verdict) -> Verdict | None:
        """For a feed, the verdict on its page: not every feed says where the blog begins."""
        if verdict.api_root or not any(name.startswith("feed-") for name in verdict.evidence):
            return None
        owner = feed_owner(split(url))
        page = owner.folder(len(owner.segments))
        return await self._blog_at(page) if self.follow(page) else None

    async def _blog_at_home_page(self, url: str) -> Verdict | None:
        """An error or a file says nothing about the site, but its home page may."""
        home = _base_in_url(url) or split(url).folder(0)
        if home == url or not self.follow(home):
            return None
        verdict = await self._blog_at(home)
        return verdict if verdict and belongs_to(url, verdict.blog or "") else None

    async def _probe_login_and_feed(self, page: Capture, so_far: Verdict) -> Verdict | None:
        """A site that hides its traces still has a login and a feed. A mere 200 shows neither."""
        base = _base_in_url(page.url) or _folder_of(page.url)
        probes = [("login", self._login_clues), ("feed/", self._feed_clues)]
        if so_far.confidence > 0:  # a third request only for a site that gave some sign
            probes.append(("?feed=rss2", self._feed_clues))
        for path, find_clues in probes:
            if self.follow(base + path):
                found = await find_clues(base + path)
                if weigh(page.url, found).wordpress == "yes":
                    return weigh(page.url, _clues(page) + found)
        return None

    async def _login_clues(self, url: str) -> list[Clue]:
        """WordPress redirects /login to its wp-login.php."""
        answer = await self.session.fetch(url, method="HEAD", follow=lambda _: False)
        if isinstance(answer, Capture) and answer.status in _HEAD_REFUSALS:
            answer = await self.session.fetch(url, follow=lambda _: False)
        if isinstance(answer, Failure):
            return []
        found = _clues(answer)
        target = split(redirect_target(answer) or "")
        if target.host == host_key(url) and target.segments[-1:] == ("wp-login.php",):
            found.append(Clue("login-redirect", url.removesuffix("login")))
        return found

    async def _feed_clues(self, url: str) -> list[Clue]:
        """A site may pass /feed on to its blog in another folder, which is not the site."""
        base = url.rstrip("/").rpartition("/")[0]

        def follow(target: str) -> bool:
            return self.follow(target) and url_key(target) == url_key(f"{base}/feed")

        answer = await self.session.fetch(url, follow=follow)
        return _clues(answer) if isinstance(answer, Capture) else []


def _moved_to(url: str, old_base: str, new_base: str) -> str:
    """The URL that a page would have if its blog began at `new_base`."""
    page = split(url)
    path = "/".join(page.segments[len(split(old_base).segments) :])
    if path and page.slash:
        path += "/"
    query = "?" + "&".join(page.query) if page.query else ""
    return new_base + path + query


def _folder_of(url: str) -> str:
    """`url` as a folder, without a last segment that looks like the name of a file."""
    address = split(url)
    depth = len(address.segments)
    if address.segments and not address.slash and "." in address.segments[-1]:
        depth -= 1
    return address.folder(depth)


def _clues(capture: Capture) -> list[Clue]:
    """The clues in a response, and in the redirects on its host that led to it."""
    found = gather(capture.url, capture.headers, capture.body)
    for hop in capture.redirects:
        if host_key(hop.url) == host_key(capture.url):
            of_hop = gather(hop.url, hop.headers, b"")
            found += [clue for clue in of_hop if clue.name == "x-redirect-by"]
    return found


def _verdict(capture: Capture) -> Verdict:
    verdict = examine(capture.url, capture.status, capture.headers, capture.body)
    if capture.redirects:
        return weigh(capture.url, _clues(capture), conclusive=verdict.wordpress == "no")
    return verdict


def _is_worth_reading(head: Capture) -> bool:
    """Whether GET could tell more than this answer to HEAD did."""
    if redirect_target(head):
        return False
    verdict = _verdict(head)
    is_root = not split(head.url).segments
    base_is_known = is_root or not _CLUES_WITHOUT_BASE.issuperset(verdict.evidence)
    if verdict.wordpress == "yes" and base_is_known:
        return False
    return head.status != 200 or _is_text(head)


def _is_text(capture: Capture) -> bool:
    kind = capture.content_type.lower()
    return not kind or any(word in kind for word in ("html", "xml", "json"))


def _base_in_url(url: str) -> str | None:
    """The blog's base, if the URL itself shows it, as by /wp-content/."""
    hint = read_url(url)
    return hint.base if hint and host_key(hint.base or "") == host_key(url) else None
