"""Cuts what no built-in rule reads out of a page before it is parsed.

Scripts, styles, icons, pictures and menus are most of a page's bytes and a third of its elements.
Every pattern is possessive and stops at the next tag or its own end, so time is linear.
"""

import re

_TAG_REST = rb"[^<>]*+>"
_SHAPE = rb"path|g|use|circle|rect|polygon|polyline|line|ellipse|defs|symbol|stop|fe[A-Z]\w+|filter"


def _raw_text(name: bytes) -> bytes:
    """As for the parser, such an element runs to its end tag or else to the end of the page."""
    return rb"[^<]*+(?:<(?!/(?i:%s))[^<]*+)*+(?:</%s|\Z)" % (name, _TAG_REST)


_UNREAD = re.compile(
    rb"""<(?<!["'=]<)(?:%s)"""  # not markup at the start of an attribute's value
    % b"|".join(
        (
            rb"script(?=[\s>])(?![^<>]{0,200}?ld\+json)" + _raw_text(b"script"),
            rb"style(?=[\s>])" + _raw_text(b"style"),
            rb"!--(?!-?>)[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>|\Z)",
            rb"svg%s(?:\s*+</?(?:%s)\b%s)*+\s*+</svg>" % (_TAG_REST, _SHAPE, _TAG_REST),
            rb'img(?:\s++(?!class="[^"]*?(?:emoji|smiley))[\w-]++(?:="[^"<]*+")?)++\s*+/?>',
            rb"""link rel=["'](?:stylesheet|dns-prefetch|pre[a-z]++|icon|apple-)""" + _TAG_REST,
            rb"option\b%s[^<]*+</option>" % _TAG_REST,
            # The entries for the post's own categories may be the only place that names them.
            rb'li (?:id="[^"<]*+" )?class="menu-item (?!menu-item-type-taxonomy [\w-]++ current)'
            rb'%s\s*+<a (?!href="https?://creativecommons)%s(?:[^<]++|</?span%s)*+</a>\s*+</li>'
            % (_TAG_REST, _TAG_REST, _TAG_REST),
        )
    )
)


def prune(markup: bytes) -> bytes:
    """`markup` is in an encoding that extends ASCII."""
    return _UNREAD.sub(b"", markup)
