"""Cuts what no built-in rule reads out of a page before it is parsed.

Scripts, styles, icons, pictures and menus are most of a page's bytes and a third of its elements.
Every pattern is possessive and stops at the next tag or its own end, so time is linear.
"""

import re

_TAG_REST = rb"[^<>]*+>"
_SHAPE = rb"path|g|use|circle|rect|polygon|polyline|line|ellipse|defs|symbol|stop|fe[A-Z]\w+|filter"
# A menu entry for one of the post's own categories may be the only place that names it.
_OWN_CATEGORY = rb' (?:id="[^"<]*+" )?class="menu-item menu-item-type-taxonomy [\w-]++ current'
_SITE_FOOTER = re.compile(
    rb"""<footer[^<>]{0,300}?(?:colophon|contentinfo|=["']footer["']|(?:site|main|location|-)-footer)"""
)
_READ = (
    b"creativecommons",
    b"ld+json",
    b"<article",
    b"<h1",
    b"entry-",
    b'id="comment',
    b"trackback",
)
_IN_MENU = (
    rb'/(?!nav|script)|a (?!href="https?://creativecommons)|ul|span|div|button|i[\s>]|img|svg|path'
    rb"|use|input|label|form|li(?!%s)" % _OWN_CATEGORY
)


def _raw_text(name: bytes) -> bytes:
    """As for the parser, such an element runs to its end tag or else to the end of the page."""
    return rb"[^<]*+(?:<(?!/(?i:%s))[^<]*+)*+(?:</%s|\Z)" % (name, _TAG_REST)


def _any_tag(rests: dict[bytes, bytes]) -> re.Pattern[bytes]:
    """One of these tags, but not at the start of an attribute's value.

    Names come first, so that other tags are passed over at the cost of one comparison each.
    """
    tags = (rb"""%s(?<!["'=]<%s)%s""" % (name, name, rest) for name, rest in rests.items())
    return re.compile(b"<(?:%s)" % b"|".join(tags))


# A class that excludes one character is scanned several times as fast as any other.
_UNREAD = _any_tag({
    b"script": rb"(?=[\s>])(?![^>]{0,207}ld\+json)" + _raw_text(b"script"),
    b"style": rb"(?=[\s>])" + _raw_text(b"style"),
    b"!--": rb"(?!-?>|\s*+<rdf:)[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>|\Z)",
    b"svg": rb"[^<]*+(?:</?(?:%s)\b[^<]*+)*+</svg>" % _SHAPE,
    b"img": rb'(?:\s++(?!class="(?:[^"]*emoji|[^"]*smiley))[\w-]++(?:="[^"]*+")?+)++\s*+/?>',
    b"link": rb""" rel=["'](?:stylesheet|dns-prefetch|pre[a-z]++|icon|apple-)""" + _TAG_REST,
    # An unclosed menu must not take the post with it, so it may hold no running text.
    b"nav": rb"(?=[\s>])[^<]*+(?:<(?:%s)[^<]*+)*+</nav>" % _IN_MENU,
    b"option": rb"\b[^<]*+</option>",
    b"li": rb'(?!%s) (?:id="[^"<]*+" )?class="menu-item [^<]*+' % _OWN_CATEGORY
    + rb'<a (?!href="https?://creativecommons)[^<]*+(?:</?span[^<]*+)*+</a>\s*+</li>',
})  # fmt: skip


def prune(markup: bytes) -> bytes:
    """`markup` is in an encoding that extends ASCII."""
    return _without_footer(_UNREAD.sub(b"", markup)) or markup


def _without_footer(markup: bytes) -> bytes:
    start = markup.rfind(b"<footer")
    if start < 0 or not _SITE_FOOTER.match(markup, start):
        return markup
    rest = markup[start:]
    is_unread = b"</html>" in rest and not any(sign in rest for sign in _READ)
    return markup[:start] if is_unread else markup
