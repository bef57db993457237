"""The shapes of WordPress's paths: below the base URL, decoded, lower case, no final slash."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from detect.saved_names import INDEX_FILE

YEAR = r"(?:19[7-9]\d|20\d\d)"
MONTH = r"(?:0[1-9]|1[0-2])"
DAY = r"(?:0[1-9]|[12]\d|3[01])"
# The word in /archives/123 is translated on installation.
ARCHIVES = r"(?:ar(?:ch|k|h|qu|ş|s)[ií][vw]\w{0,3}|archieven|arxius|arkisto\w?|арх[иі]в\w?)"
# What may stand before every generated path: a language, multisite's /blog, the word above.
_FRONT = rf"(?:/[a-z]{{2}}(?:-[a-z]{{2}})?)?(?:/blog)?(?:/{ARCHIVES})?"

API = re.compile(r"^/wp-json(?:/|$)")
SITEMAP = re.compile(r"sitemap[^/]{0,80}\.(?:xml|xsl|txt)(?:\.gz)?$")
ADMIN = re.compile(r"/(?:wp-admin|cdn-cgi|xmlrpc\.php|wp-[a-z-]+\.php)(?:/|$)")
MEDIA = re.compile(
    r"/wp-(?:content|includes)/|\.(?:jpe?g|png|gif|webp|avif|heic|svg|ico|bmp|tiff?|psd|eps"
    r"|mp[34g]|m4[av]|og[agv]|opus|wav|flac|aac|wm[av]|avi|mov|mkv|webm|flv|swf|mpeg"
    r"|pdf|epub|mobi|rtf|docx?|xlsx?|pp[st]x?|od[tsp]|csv|txt|ics|gpx|km[lz]|xml|json"
    r"|zip|gz|tgz|bz2|xz|tar|rar|7z|exe|dmg|apk|iso|css|js|woff2?|ttf|otf|eot)$"
)
TRAP = re.compile(
    r"^(?:/[^/]+){13}"  # deeper than any permalink
    r"|(/(?!\d+/)[^/]+)\1\1(?:/|$)"  # relative links that pile up: /a/a/a
    r"|(/(?!\d+/)[^/]+(?:/[^/]+){1,3})\2(?:/|$)"  # and /a/b/a/b
    r"|/(?:https?|mailto|javascript):"
    r"|^/search/."
    r"|/(?:action|exact_date|month_offset|page_offset|request_format)~"  # calendar plugins
    r"|/(?:events?|[ck]alend[ae]r|agenda|termine|veranstaltungen)(?:/[^/]+){0,2}"
    r"/(?:\d{4}-\d\d(?:-\d\d)?|month|week|day|today|list|ical)(?:/page/\d+)?$"
)

FEED = re.compile(r"(?:^/comments)?(?:/feed)?/(?:feed|rss2?|atom|rdf)$")
PAGED = re.compile(r"/(?:page|seite|pagina|strona)/([1-9][0-9]{0,8})$")
TERM = re.compile(
    rf"{_FRONT}/(?:(?:[ck]ategor(?:y|ie|ia|ía|i)|tags?|schlagwort|etiqueta|author|autor|auteur)/."
    r"|type/(?:aside|gallery|link|image|quote|status|video|audio|chat)$)"
)
# Where posts are numbered, WordPress moves dates below /date, so /archives/2014 is a post.
ARCHIVE = re.compile(
    rf"(?:/[a-z]{{2}})?(?:/blog)?/{YEAR}"
    rf"|{_FRONT}/date/{YEAR}"
    rf"|{_FRONT}(?:/date)?/{YEAR}/{MONTH}(?:/{DAY})?"
)

VIEW = re.compile(rf"/(?:amp|embed|trackback|print|{INDEX_FILE})$")
COMMENT_SEGMENT = r"/comment-page-([0-9]{1,9})"
COMMENT_PAGE = re.compile(rf"{COMMENT_SEGMENT}$")
PART = re.compile(r"/([1-9]|[1-4][0-9])$")  # a higher number is more likely a post's id
NUMBERED_POST = re.compile(
    rf"{_FRONT}/(?:{ARCHIVES}|blog|posts?|p)/\d+|.*/{YEAR}/{MONTH}(?:/{DAY})?"
)
# Any /post/name could be an attachment, but also /category/post. Cameras' names are sure.
ATTACHMENT = re.compile(
    r"./attachment/[^/]+$"
    r"|[^/\d]/(?:img|dsc[fn]?|imgp|cimg|pxl|screen-?shot|bildschirmfoto)[-_]?\d{3}[\d_-]*$"
)


def normal(segments: Iterable[str]) -> str:
    """A path as these patterns expect it, with one slash for each segment."""
    return "".join("/" + unquote(segment).lower().replace("/", "_") for segment in segments)
