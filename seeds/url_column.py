"""Which column of a table holds the blogs."""

import re
from collections.abc import Iterable

from seeds.rows import Row
from seeds.typed_urls import BadUrl, parse_url

EXPLICIT = re.compile(r"https?://|\bwww\.", re.IGNORECASE)

_HEADINGS = (
    "url", "urls", "uri", "link", "links", "address", "adresse", "homepage", "website", "websites",
    "webseite", "site", "sites", "domain", "domains", "host", "blog", "blogs", "seed", "seeds",
)  # fmt: skip
_BLOG = re.compile("blog|блог|博客|部落格|ブログ|블로그|مدون|وبلاگ|בלוג|บล็อก")
_ADDRESS = re.compile("adres|endereço|direcci|indirizzo|адрес|ссылк|сайт|地址|网址|網址|주소|رابط")
_ELSEWHERE = re.compile(
    "feed|rss|source|quelle|fuente|источник|来源|refer|found|via|archiv|image|logo|avatar|twitter"
)


def is_heading(cell: str) -> bool:
    """`URL` and `Blog address` are headings; `not a url` and `htp://site` are not."""
    if "//" in cell or cell.endswith("-blog"):  # a mistyped address, such as annas-blog
        return False
    words = re.split(r"[\s_-]+", cell.casefold().strip('":'))
    return len(words) <= 2 and any(word in _HEADINGS for word in words)


def score(cell: str) -> int:
    """2 for a certain URL, 1 for a bare host name, which could also be a name or a title."""
    return 0 if _host(cell) is None else 2 if EXPLICIT.search(cell) else 1


def url_columns(names: list[str], rows: list[Row]) -> list[int]:
    """The likeliest column, and after it any that its heading and its URLs make as likely."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for number, cell in enumerate(row.cells):
            columns.setdefault(number, []).append(cell)
    scores = {number: sum(map(score, cells)) for number, cells in columns.items()}
    best = max(scores.values(), default=0)
    likelihood = {
        number: (_rank(names[number] if number < len(names) else ""), 4 * points >= 3 * best)
        for number, points in scores.items()
        if 4 * points >= best
    }
    highest = max(likelihood.values(), default=None)
    likeliest = [n for n in likelihood if likelihood[n] == highest]
    # The pages on which blogs were found have fewer hosts than the blogs.
    likeliest.sort(key=lambda n: (-_count_hosts(columns[n]), -scores[n]))
    return likeliest[: None if best else 1] or [0]


def _rank(name: str) -> int:
    """How surely a heading names the blogs."""
    if name in _HEADINGS[:3]:
        return 4
    if _ELSEWHERE.search(name):
        return 0
    if _BLOG.search(name):
        return 3
    return 2 if is_heading(name) or _ADDRESS.search(name) else 1


def _count_hosts(cells: Iterable[str]) -> int:
    return len(set(filter(None, map(_host, cells))))


def _host(cell: str) -> str | None:
    try:
        return parse_url(cell).split("/")[2]
    except BadUrl:
        return None
