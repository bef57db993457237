"""Where a plain text quotes others, and where it lists program code."""

from collections.abc import Iterable

from extract.model import Paragraph

Span = tuple[int, int]  # of characters, as in a slice

SPAN_KINDS = ("quotes", "listings")


def joined(texts: Iterable[Iterable[Paragraph]]) -> tuple[str, dict[str, list[Span]]]:
    """Texts, each as its `marked_paragraphs`, in one string; and its spans of each of `SPAN_KINDS`.

    One empty line parts paragraphs, and two part texts.
    """
    pieces: list[str] = []
    quotes: list[Span] = []
    listings: list[Span] = []
    length = 0
    for number, paragraphs in enumerate(texts):
        if number:
            pieces.append("\n\n\n")
            length += 3
        separator, was_quoted = "", False
        for paragraph, is_quoted, is_code in paragraphs:
            pieces += separator, paragraph
            start = length + len(separator)
            length = start + len(paragraph)
            if is_quoted:
                quotes.append((quotes.pop()[0] if was_quoted else start, length))
            if is_code:
                listings.append((start, length))
            separator, was_quoted = "\n\n", is_quoted
    return "".join(pieces), {"quotes": quotes, "listings": listings}
