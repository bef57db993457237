"""Posts whose page or record shows something else in the place of their own text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from extract.markup.element_index import Index
from extract.markup.scope import is_within
from extract.markup.tree import Element
from extract.model import GAP, Body, Drop, Reason, marked_paragraphs, paragraphs
from extract.rules import RuleSet

_NOTICE = 300  # characters, more than a notice or the lines that follow it have
_MEMBERS_ONLY = re.compile(
    r"(?:^|(?<=[…\]] )|(?<=\.\.\. ))(?:sorry[,!] (?:but )?)?(?:"
    r"(?=.{0,120}\b(?:only|exclusively|restricted|reserved|paid|paying)\b)"
    r"(?:the rest of )?this (?:\w+ )?(?:content|post|article|story) is (?:only |exclusively )?"
    r"(?:for|(?:available|restricted|reserved|visible|accessible) (?:only )?(?:to|for|by))"
    r" .{0,50}(?:members|subscribers|patrons|(?:registered|logged.in) users)"
    r"|you (?:must|need to) (?:be (?:logged in|an? .{0,30}(?:member|subscriber))|log ?in)"
    r" to (?:view|read|see|access) (?:this (?:content|post|article)|the (?:rest|full))"
    r"|(?:subscribe|log ?in)(?: now)? to (?:continue|keep) reading"
    r"|dieser (?:inhalt|beitrag|artikel) ist nur für .{0,30}(?:mitglieder|abonnent)"
    r"|(?:ce contenu|(?:la suite de )?cet article) est réservée? aux (?:membres|abonnés)"
    r"|este (?:contenido|artículo|conteúdo) (?:es|é) (?:s[oó]lo|exclusivo|apenas) para"
    r" (?:miembros|suscriptores|membros|assinantes))",
    re.I,
)
# qTranslate and its heirs, of which the early ones give the paragraph no class.
_OTHER_LANGUAGE = re.compile(
    r"(?:sorry, this (?:entry|post) is only available in"
    r"|(?:leider ist )?der eintrag (?:ist )?nur auf"
    r"|désolé, cet article est seulement disponible en|disculpa, pero esta entrada está disponible"
    r"|ci spiace, ma questo articolo è disponibile|desculpe, este conteúdo só está disponível"
    r"|извините, этот техт доступен только|sorry, dit bericht is alleen beschikbaar)[^.]{0,100}\.?",
    re.I,
)
_CUT = ("…", "...", "[…]", "[...]")


class Notices(NamedTuple):
    """The boxes of a body that stand for its text, each with the rule that knows it."""

    paywall: dict[Element, str]
    placeholder: dict[Element, str]
    password: bool

    @classmethod
    def within(cls, parts: Sequence[Element], index: Index | None, rules: RuleSet) -> Self:
        def boxes(table: str) -> dict[Element, str]:
            matches = ((box, r.name) for r in rules[table] if index for box in index.elements(r))
            return {box: name for box, name in matches if is_within(box, parts)}

        forms = (form for part in parts for form in part.iter("form"))
        return cls(boxes("paywall"), boxes("placeholder"), any(map(_asks_password_only, forms)))

    def reason(self, body: Body) -> Reason | None:
        """Why `body` is not the post's text. It has a gap for each paywall, and no placeholder."""
        if self.paywall and sum(map(len, _after_last_gap(body))) < _NOTICE:
            return Drop.PAYWALLED, next(iter(self.paywall.values()))
        ending = list(marked_paragraphs(body[-3:]))[-3:]
        for text, is_quoted, _ in ending:
            if not is_quoted and (found := _MEMBERS_ONLY.search(text[-_NOTICE:])):
                return Drop.PAYWALLED, f"it says: {found[0]}"
        if self.password and sum(map(len, paragraphs(body))) < _NOTICE:
            return Drop.PROTECTED, "password form"
        is_notice = len(body) == len(ending) == 1 and _OTHER_LANGUAGE.fullmatch(ending[0].text)
        if is_notice or (self.placeholder and not body):
            return Drop.PLACEHOLDER, "only available in another language"
        return None


def is_cut(body: Body) -> bool:
    """Whether the text breaks off, as a teaser does."""
    return any(text.endswith(_CUT) for text in list(paragraphs(body[-1:]))[-1:])


def _after_last_gap(body: Body) -> Iterator[str]:
    for text in reversed(list(paragraphs(body))):
        if text == GAP:
            return
        yield text


def _asks_password_only(form: Element) -> bool:
    """A login form asks for a name too."""
    kinds = {field.get("type", "text").lower() for field in form.iter("input")}
    return kinds - {"hidden", "submit", "checkbox"} == {"password"}
