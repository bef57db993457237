"""From the bytes of a page to its text."""

from w3lib.encoding import html_to_unicode


def decode(content: bytes, content_type: str = "") -> str:
    """The text as a browser reads it. Bytes that are not valid in its encoding become U+FFFD."""
    return html_to_unicode(content_type, content)[1]
