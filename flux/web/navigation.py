"""The path from a question to a paper: five steps, each with its pages."""

from collections.abc import Iterable
from urllib.parse import parse_qsl

# Each step's pages, by their addresses. The step itself leads to the first.
STEPS: dict[str, dict[str, str]] = {
    "Start": {
        "/": "Overview",
        "/build": "Build and update",
    },
    "Explore": {
        "/word": "Word",
        "/search": "Concordance",
        "/trend": "Trend",
        "/count?by=word": "Word list",
        "/count?by=blog": "Counts",
        "/threads": "Threads",
        "/collocations": "Collocations",
        "/keywords": "Keywords",
        "/new-words": "New words",
        "/subcorpora": "Subcorpora",
    },
    "Label": {
        "/label": "Label lines",
        "/labels": "Schemes and agreement",
    },
    "Curate": {
        "/blogs": "Blogs",
        "/posts": "Posts",
        "/posts?show=doubtful": "Doubtful",
        "/posts?show=dropped": "Dropped",
        "/audit": "Audit",
        "/decisions": "Decisions",
        "/erase": "Erase",
        "/pseudonyms": "Pseudonyms",
        "/annotate": "Parts of speech",
        "/check": "Check and repair",
    },
    "Publish": {
        "/study": "Study",
        "/export": "Export",
        "/deposit": "Deposit",
    },
}


def current_page(path: str, values: Iterable[tuple[str, str]]) -> str | None:
    """The address in `STEPS` that a request belongs to, such as /audit for /audit/marks."""
    given, top = set(values), "/" + path.split("/")[1]
    pages = [page for step in STEPS.values() for page in step if page.partition("?")[0] == top]
    matching = [page for page in pages if set(own_values(page).items()) <= given]
    return max(matching or pages, key=len, default=None)


def step_of(page: str | None) -> str | None:
    return next((name for name, pages in STEPS.items() if page in pages), None)


def own_values(page: str) -> dict[str, str]:
    return dict(parse_qsl(page.partition("?")[2]))
