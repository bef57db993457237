"""Where a plain text quotes others."""

from collections.abc import Iterable

from extract.model import Paragraph

Span = tuple[int, int]  # of characters, as in a slice


def joined(texts: Iterable[Iterable[Paragraph]]) -> tuple[str, list[Span]]:
    """Texts, each as its `marked_paragraphs`, in one string; and the quotations in that string.

    One empty line parts paragraphs, and two part texts.
    """
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    for number, paragraphs in enumerate(texts):
        if number:
            pieces.append("\n\n\n")
            length += 3
        separator, was_quoted = "", False
        for paragraph, is_quoted, _ in paragraphs:
            pieces += separator, paragraph
            start = length + len(separator)
            length = start + len(paragraph)
            if is_quoted:
                spans.append((spans.pop()[0] if was_quoted else start, length))
            separator, was_quoted = "\n\n", is_quoted
    return "".join(pieces), spans
