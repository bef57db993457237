"""The addresses that a page gives for its post, its blog, its trackbacks and its licence."""

import re

from detect.address import split
from detect.post_pages import cut_comment_page, cut_part, cut_reply
from extract.body.convert import absolute
from extract.fields.source import Source
from extract.markup.scope import Scope
from extract.markup.tree import Element

_TRACKBACK = re.compile(r"/trackback/?$|wp-trackback\.php\?p=\d+$")
_RDF_PING = re.compile(rb'trackback:ping="([^"<>]{1,2000})"')
_LICENCE = re.compile(
    r"https?://(?:www\.)?creativecommons\.org/(?:licenses/[a-z+-]+|publicdomain/(?:zero|mark))"
    r"(?:/\d\.\d(?:/[a-z]{2,3}(?=/|$))?)?"
)
_OF_A_PICTURE = re.compile(
    r"\b(?:photo|foto|image|imagen|picture|bild|illustra|graphi|grafik|icon|musi[ck]|video|flickr"
    r"|wikimedia|wikipedia|thumbnail|titelbild|beitragsbild|quelle|source|credit|crédit)",
    re.I,
)
_OF_THE_WORK = re.compile(
    r"\b(?:this|dieses?r?|cet?te?|est[ae]|quest[ao’']) ?(?:work|post|article|blog|site|text"
    r"|werk|beitrag|artikel|œuvre|oeuvre|création|obra|opera)\b",
    re.I,
)


def canonical_url(source: Source) -> str | None:
    """The permalink, also on a further part of the post or a page of its comments."""
    if not (stated := source.stated_url):
        return None
    # Some sites name their home page as the canonical address of every post.
    if source.url and _is_root(stated) and not _is_root(source.url):
        return None
    url, _ = cut_reply(stated.partition("#")[0])
    url, _ = cut_comment_page(url)
    permalink, part = cut_part(url)
    return permalink if f"single-paged-{part}" in source.classes else url


def _is_root(url: str) -> bool:
    address = split(url)
    return not address.segments and not address.query


def trackback_url(source: Source) -> str | None:
    if b"trackback" not in source.markup:
        return None
    links = source.index.find("[href=*trackback*]")
    hrefs = [href for link in links if _TRACKBACK.search(href := link.get("href", ""))]
    stated = _RDF_PING.search(source.markup)
    for href in (*([stated[1].decode()] if stated else ()), *hrefs):
        url = absolute(href, source.base_url)
        if url and (not source.base_url or split(url).host == split(source.base_url).host):
            return url
    return None


def licence_url(source: Source, scope: Scope) -> str | None:
    """A Creative Commons licence that covers the post or the whole site."""
    if b"creativecommons.org" not in source.markup:
        return None
    head = source.head
    stated = [head.link("license"), *head.linked_data("Article.license")]
    stated += [head.first(name) for name in ("dc.rights", "dcterms.license")]
    for href in stated:
        if found := _LICENCE.match(href):
            return f"{found[0]}/"
    for link in source.index.find("[href=*creativecommons.org/*]")[:50]:
        if (found := _LICENCE.match(link.get("href", ""))) and _covers_post(link, scope):
            return f"{found[0]}/"
    return None


def _covers_post(link: Element, scope: Scope) -> bool:
    sentence = link
    for ancestor in link.iterancestors():
        names = f"{ancestor.tag!s} {ancestor.get('class', '')}".lower()
        if re.search(
            r"^figure|caption|credit(?!s)|^li comment|comment-(?:content|body)|attribution", names
        ):
            return False
        if sentence.tag in ("a", "span", "em", "i", "b", "strong", "small"):
            sentence = ancestor
    text = "".join(sentence.itertext())[:2000]
    if _OF_THE_WORK.search(text):
        return True
    if _OF_A_PICTURE.search(text):
        return False
    return not scope.is_in_body(link) or "license" in link.get("rel", "")
