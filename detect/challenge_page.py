"""Recognises a page that asks for a browser or a CAPTCHA in place of the page that was wanted."""

import re

_LARGEST = 256 * 1024
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
# Parts of patterns. The extractor, which drops a page and not a blog, is quicker to believe them.
TITLES = (
    "just a moment|one moment, please|checking your browser|ddos-guard|bot verification"
    "|human verification|robot challenge screen"
)
# Only an interstitial has these. Cloudflare adds /cdn-cgi/challenge-platform/ to ordinary pages.
SCRIPTS = (
    rb"_cf_chl_opt|cf-browser-verification|/\.well-known/sgcaptcha/|sucuri_cloudproxy_js"
    rb"|captcha-delivery\.com|anubis_challenge"
)
_TITLE = re.compile(
    rb"<title[^<>]{0,200}>\s*(?:%s|attention required! \| cloudflare"
    rb"|making sure you&#39;re not a bot|making sure you're not a bot"
    rb"|are you (?:a )?(?:robot|human)|verify(?:ing)? (?:that )?you are"
    rb"|you are being redirected\.\.\.|captcha\s*<)" % TITLES.encode()
)
_MACHINERY = re.compile(SCRIPTS + rb"|px-captcha|slowaes\.decrypt")
_WIDGET = re.compile(rb"captcha|cf-turnstile")
_BLOG = re.compile(rb"wp-content/|wp-includes/|entry-content|<article")


def is_block_page(body: bytes, status: int) -> bool:
    """Whether this is the page with which Wordfence turns a client's address away.

    Its text is translated, so only the firewall's name is looked for.
    """
    if status != 503 or len(body) > _LARGEST or _BLOG.search(body):
        return False
    return b"wordfence" in body.lower()


def is_challenge_page(body: bytes, status: int) -> bool:
    """A blog's own page is none, even with a CAPTCHA in its comment form or as its subject."""
    if len(body) > _LARGEST or not _MARKUP.match(body):  # robots.txt or JSON with the wrong type
        return False
    refused = status in (401, 403, 405, 429, 503)
    if not refused and _BLOG.search(body):
        return False
    body = body.lower()
    if _MACHINERY.search(body):
        return True
    return not _BLOG.search(body) and bool(
        _TITLE.search(body) or (refused and _WIDGET.search(body))
    )
