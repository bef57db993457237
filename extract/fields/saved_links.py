"""Gives a page that was saved for reading offline the links that its blog served.

A mirroring tool turns `https://anna.example/tag/boats/` into `../tag/boats/index.html`. The rules
for terms, authors and parts look at links, and should not have to know both forms.
"""

from detect.saved_names import address_of_file
from extract.body.convert import absolute
from extract.markup.document import Document

_SIGNS = (b"index.html", b'href="../', b"href='../")
_UNCHANGED = ("http:", "https:", "#", "javascript:", "mailto:")


def restore_links(page: Document, url: str) -> None:
    """Make the relative links absolute, in the page's tree. A second call changes nothing."""
    if not any(sign in page.markup for sign in _SIGNS):
        return
    restored: dict[str, str | None] = {}
    for link in page.root.iter("a", "link"):
        href = link.get("href")
        if not href or href.startswith(_UNCHANGED):
            continue
        name, mark, fragment = href.partition("#")
        if name not in restored:
            restored[name] = absolute(address_of_file(name) or "./", url)
        target = restored[name]
        if target and (target + fragment).isprintable():  # lxml refuses control characters
            link.set("href", target + mark + fragment)
