"""Gives a page that was saved for reading offline the links that its blog served.

A mirroring tool turns `https://anna.example/tag/boats/` into `../tag/boats/index.html`. The rules
for terms, authors and parts look at links, and should not have to know both forms.
"""

import re
from functools import lru_cache

from detect.saved_names import address_of_file
from extract.body.convert import absolute
from extract.markup.document import Document

# index.html or href="../, in one pass that skips from stop to stop.
_SIGN = re.compile(rb"""\.(?:html(?<=index\.html)|\./(?<=href=["']\.\./))""")
_UNCHANGED = ("http:", "https:", "#", "javascript:", "mailto:")
_WAY_UP = re.compile(r"(?:(?:\.\./){1,50}+|/)(?=\w[^:]{0,300}$)")


def restore_links(page: Document, url: str) -> None:
    """Make the relative links absolute, in the page's tree. A second call changes nothing."""
    if not _SIGN.search(page.markup):
        return
    restored: dict[str, str | None] = {}
    for link in page.root.iter("a", "link"):
        href = link.get("href")
        if not href or href.startswith(_UNCHANGED):
            continue
        name, mark, fragment = href.partition("#")
        if name not in restored:
            restored[name] = _target(name, url)
        target = restored[name]
        if target and (target + fragment).isprintable():  # lxml refuses control characters
            link.set("href", target + mark + fragment)


def _target(name: str, url: str) -> str | None:
    """Menus lead from every page up to one folder, and from there on are resolved only once."""
    way_up = _WAY_UP.match(name)
    folder = way_up and _remembered_address(way_up[0], url)
    if way_up and folder:
        return _remembered_address(name[way_up.end() :], folder)
    return _address(name, url)


def _address(name: str, url: str) -> str | None:
    return absolute(address_of_file(name) or "./", url)


_remembered_address = lru_cache(2**11)(_address)
