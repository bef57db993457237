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


_UNREAD = re.compile(
    rb"""<(?<!["'=]<)(?:%s)"""  # not markup at the start of an attribute's value
    % b"|".join(
        (
            rb"script(?=[\s>])(?![^<>]{0,200}?ld\+json)" + _raw_text(b"script"),
            rb"style(?=[\s>])" + _raw_text(b"style"),
            rb"!--(?!-?>|\s*+<rdf:)[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>|\Z)",
            rb"svg%s(?:\s*+</?(?:%s)\b%s)*+\s*+</svg>" % (_TAG_REST, _SHAPE, _TAG_REST),
            rb'img(?:\s++(?!class="[^"]*?(?:emoji|smiley))[\w-]++(?:="[^"<]*+")?)++\s*+/?>',
            rb"""link rel=["'](?:stylesheet|dns-prefetch|pre[a-z]++|icon|apple-)""" + _TAG_REST,
            # An unclosed menu must not take the post with it, so it may hold no running text.
            rb"nav(?=[\s>])[^<]*+(?:<(?:%s)[^<]*+)*+</nav>" % _IN_MENU,
            rb"option\b%s[^<]*+</option>" % _TAG_REST,
            rb'li(?!%s) (?:id="[^"<]*+" )?class="menu-item '
            rb'%s\s*+<a (?!href="https?://creativecommons)%s(?:[^<]++|</?span%s)*+</a>\s*+</li>'
            % (_OWN_CATEGORY, _TAG_REST, _TAG_REST, _TAG_REST),
        )
    )
)


def prune(markup: bytes) -> bytes:
    """`markup` is in an encoding that extends ASCII."""
    return _UNREAD.sub(b"", _without_footer(markup)) or markup


def _without_footer(markup: bytes) -> bytes:
    start = markup.rfind(b"<footer")
    if start < 0 or not _SITE_FOOTER.match(markup, start):
        return markup
    rest = markup[start:]
    is_unread = b"</html>" in rest and not any(sign in rest for sign in _READ)
    return markup[:start] if is_unread else markup
