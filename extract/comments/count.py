"""How many comments a page says that its post has."""

import re

from extract.fields.evidence import Evidence, is_small, text_of

_QUOTED = re.compile(r"[“„«»「‘\"].*[”“»«」’\"]")
_NUMBER = re.compile(
    r"(?<![\d.,:/])\d{1,3}(?:[., ]\d{3})+(?!\d)|(?<![\d.,:/])\d{1,6}(?![\d:/]|[.,]\d)"
)
_COMMENT = (
    r"comm?ent|[kc]omm?ent|respon|respue|répons|rispost|repl[yi]|thought|antwort|gedank|reacti|reakti"
    r"|réflexion|pensier|svar|odpow|коммент|комент|ответ|відпов|yorum|σχόλι|コメント|件|评论|留言|댓글"
)
_ABOUT_COMMENTS = re.compile(_COMMENT)
_ONE = re.compile(
    rf"(?:one|eine?|un[ae]?|uma?|een|één|en|ett?|jed[en]+a?|один|одна) (?:{_COMMENT})"
)
_NONE = re.compile(
    rf"(?:no|(?:noch )?keine?|aucune?|sin|nessun|sem|geen|inga|brak|нет) (?:{_COMMENT})"
)


def find_stated_count(evidence: Evidence, title: str | None) -> tuple[int, str] | None:
    for rule, values in evidence.of("comments_stated"):
        for value in values[:3]:
            text = text_of(value) if isinstance(value, str) or is_small(value, 12) else ""
            if (count := _count(text, title)) is not None:
                return count, rule.name
    return None


def _count(text: str, title: str | None) -> int | None:
    """The number in `3 thoughts on “10 tips”`, `One response` or a bare `3`."""
    if title and len(title) > 3:
        text = text.replace(title, "")
    text = _QUOTED.sub("", text[:300]).strip(" ()[]").lower()
    number = _NUMBER.search(text)
    if number and (number[0] == text or _ABOUT_COMMENTS.search(text)):
        return int(re.sub(r"\D", "", number[0]))
    return 1 if _ONE.match(text) else 0 if _NONE.match(text) else None
