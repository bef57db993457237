"""From the bytes of a page to a post."""

from extract.decode import decode
from extract.model import Drop, Post
from extract.rules import RuleSet, load_rules
from extract.tree import Unreadable, parse
from extract.walk import Walk


def extract_page(
    content: bytes,
    url: str | None,
    *,
    content_type: str = "",
    status: int = 200,
    truncated: bool = False,
    rules: RuleSet | None = None,
) -> Post:
    """The post on a page, or a record whose `drop` says why there is none. Never raises."""
    try:
        root = parse(decode(content, content_type))
    except Unreadable as error:
        return Post(url=url, drop=Drop.UNREADABLE, drop_detail=str(error))
    found = root.xpath("//*[contains(@class, 'entry-content')]")
    return Post(url=url, body=Walk((rules or load_rules()).is_clutter).body(*found[:1]))
