"""What kind of page this is, where it is not a readable post."""

import re
from collections.abc import Collection, Iterator

from detect.challenge_page import SCRIPTS, TITLES, is_challenge_page
from detect.post_types import is_custom_type
from detect.urls import UrlKind, classify, url_key
from extract.body.convert import absolute
from extract.fields.source import Source
from extract.markup.tree import Element
from extract.model import Drop, Reason

# Firewalls put the further ones on single URLs too, so for those a crawl does not leave a blog.
_BLOCK_TITLE = re.compile(
    rf"{TITLES}|are you a (?:robot|human)|making sure you.re not a bot"
    r"|attention required|sucuri website firewall|you are being redirected|access denied|captcha"
    r"|security check|please wait|your access to this site has been limited|(?:nur )?einen moment"
    r"|un instant|un momento|vercel security checkpoint",
    re.I,
)
_BLOCK_MARKUP = re.compile(SCRIPTS + rb"|_Incapsula_Resource|/cdn-cgi/challenge-platform/h/")
_NOT_FOUND_TITLE = re.compile(
    r"(?:^|[|–—-] )(?:(?:error|fehler|erreur) )?(?:404\b(?: \W|$| error| not| page)"
    r"|(?:page |nothing |file )?not found"
    r"|nothing found|(?:seite )?(?:wurde )?nicht gefunden|page (?:non trouvée|introuvable)"
    r"|página no encontrada|pagina non trovata|pagina niet gevonden|страница не найдена)",
    re.I,
)
_OUT_OF_ORDER = re.compile(r"database error|wordpress › error|maintenance$|account suspended", re.I)
_LISTINGS = ("archive", "search", "search-results")
_LISTING_URLS = (UrlKind.HOME, UrlKind.LISTING, UrlKind.ARCHIVE, UrlKind.TERM)
_SMALL = 30_000  # bytes; a challenge has no theme around it
_END_OF_PAGE = re.compile(rb"</html\s*>", re.I)
_END = re.compile(rb"</(?:html|body)\s*>", re.I)


def by_status(status: int) -> Reason | None:
    drops = {401: Drop.PROTECTED, 404: Drop.NOT_FOUND, 410: Drop.NOT_FOUND}
    return (drops.get(status, Drop.UNREADABLE), f"HTTP {status}") if status >= 300 else None


def refusal(source: Source, status: int) -> Reason | None:
    """Why the page holds no content at all. Such pages must not reach any fallback."""
    title, is_marked = source.head.title, "single" in source.classes or bool(source.wrappers)
    if not is_marked and (is_challenge_page(source.markup, status) or _is_blocked(source)):
        return Drop.CHALLENGE, title or "a script that tests the browser"
    if reason := by_status(status):
        return reason
    if "error404" in source.classes or (not is_marked and _NOT_FOUND_TITLE.search(title)):
        return Drop.NOT_FOUND, "an error page with HTTP 200"
    if "login-action-login" in source.classes:
        return Drop.PROTECTED, "login form"
    if not is_marked and len(source.markup) < _SMALL and _OUT_OF_ORDER.match(title):
        return Drop.UNREADABLE, title
    return None


def _is_blocked(source: Source) -> bool:
    if _BLOCK_TITLE.match(source.head.title) and b"/wp-content/themes/" not in source.markup:
        return not source.index.find(".entry-content")
    has_script = len(source.markup) < _SMALL and _BLOCK_MARKUP.search(source.markup)
    return bool(has_script) and not source.index.find("article")


def other_content(source: Source) -> Reason | None:
    """Why a page with content is not a post."""
    kind = kind_by_classes(source.classes)
    if kind is None:
        kind = _by_markup(source)
    return (Drop.NOT_A_POST, kind) if kind else None


def custom_type(classes: list[str]) -> str | None:
    name = (kind_by_classes(classes) or "").partition("post type ")[2]
    return name if is_custom_type(name) else None


def kind_by_classes(classes: list[str]) -> str | None:
    """An empty string for a post; None if the classes do not tell."""
    if "single-post" in classes:
        return ""
    if "attachment" in classes or "single-attachment" in classes:
        return "attachment"
    if any(name.startswith("page-id-") for name in classes):
        return "page"
    if "single" in classes and any(name.startswith("postid-") for name in classes):
        # Core puts the post type right after `single`; before version 3.1 it named none.
        after = "".join(classes[classes.index("single") + 1 :][:1])
        kind = re.fullmatch(r"single-(?!format|author|paged)(.{1,40})", after)
        return f"post type {kind[1]}" if kind else ""
    if "single" not in classes and any(name in classes for name in _LISTINGS):
        return "listing"
    return None


def _by_markup(source: Source) -> str:
    for wrapper in source.wrappers:
        names = wrapper.get("class", "").split()
        for kind in ("page", "attachment"):
            if f"type-{kind}" in names:
                return kind
    if any("/wp/v2/pages/" in link.get("href", "") for link in source.head.links["alternate"]):
        return "page"
    if _is_page_by_menu(source):
        return "page"
    if source.base_url and source.blog:
        place = classify(source.base_url, source.blog).kind
        if place is UrlKind.ATTACHMENT:
            return "attachment"
        if place in _LISTING_URLS and (place is UrlKind.HOME or not source.wrappers):
            return "listing"
        if _is_listing_of_one(source, place):
            return "listing"
    is_single = source.post_id or source.head.first("og:type") == "article"
    is_many = len(source.post_numbers) > 2 or {"home", "blog"} <= set(source.classes)
    return "listing" if is_many and not is_single else ""


def _is_page_by_menu(source: Source) -> bool:
    """Whether core's menus mark this as a static page, or as one below a static page.

    A cached menu keeps the marks of another page, so the marked link must fit this address.
    """
    own = url_key(source.base_url or "")
    is_post = any("type-post" in wrapper.get("class", "").split() for wrapper in source.wrappers)
    if is_post or not own or own == url_key(source.blog or ""):
        return False
    if any(map(source.is_own_address, _menu_links(source, ".current_page_item"))):
        return True
    # The address of a static page begins with that of each page above it.
    ancestors = (
        absolute(href, source.base_url) for href in _menu_links(source, ".current-page-ancestor")
    )
    return any(url and own.startswith(f"{url_key(url)}/") for url in ancestors)


def _menu_links(source: Source, mark: str) -> Iterator[str]:
    """The targets of the menu items for static pages that have this mark."""
    for item in source.index.find(mark):
        is_page = {"page_item", "menu-item-object-page"} & set(item.get("class", "").split())
        if is_page and (link := item.find("a")) is not None:
            yield link.get("href", "")


def _is_listing_of_one(source: Source, place: UrlKind) -> bool:
    """Whether a tag's page, a month's or a search just happens to show a single post."""
    if place not in (*_LISTING_URLS, UrlKind.TRAP) or source.stated_id:
        return False
    bookmarks = source.index.find("[rel=bookmark]")
    if any(source.is_own_address(link.get("href", "")) for link in bookmarks):
        return False  # a permalink that only looks like a listing's
    is_canonical = url_key(source.stated_url or "") == url_key(source.base_url or "")
    return place is not UrlKind.TRAP or not is_canonical


def is_protected(source: Source, body: Collection[Element]) -> bool:
    if any("post-password-required" in wrapper.get("class", "") for wrapper in source.wrappers):
        return True
    # Core names the field after the post, so it tells even where no rule finds the body.
    fields = source.root.iter("input") if source.post_id else ()
    named = (field for field in fields if field.get("id") == f"pwbox-{source.post_id}")
    if any(next(field.iterancestors("form"), None) is not None for field in named):
        return True
    forms = (form for part in body for form in part.iter("form"))
    return any(
        re.search(r"action=postpass|wp-pass\.php", form.get("action", ""))
        and not any("wp-block-post " in f"{a.get('class')} " for a in form.iterancestors("li"))
        for form in forms
    )


def is_cut_short(source: Source, content: Collection[Element], *, flagged: bool) -> bool:
    """Whether the page ends early: as its capture says, or inside its `content`."""
    if _is_closed(source.markup, _END_OF_PAGE if flagged else _END):
        return False
    if flagged:
        return True
    last = source.root
    while last not in content and len(last):
        last = last[-1]
    is_fragment = not re.search(b"<html|<body", source.markup[:_SMALL], re.I)
    return not is_fragment and (not content or last in content)


def _is_closed(page: bytes, end: re.Pattern[bytes]) -> bool:
    """Scripts and a cache's report may follow the end. If text does, the end tag is a stray one."""
    for size in (500, 200_000):
        if len(pieces := end.split(page[-size:])) > 1:
            return b"<p>" not in pieces[-1]
    return False
