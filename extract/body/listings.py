"""Listings of program code: which elements hold one, and how to tell one from a poem."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extract.markup.tree import Element, folded_text

# As highlighters name them, in classes and shortcodes. `text` and `plain` claim nothing.
PROGRAMMING_LANGUAGES = frozenset(
    """actionscript actionscript3 ada apache applescript arduino as3 asm asp awk bash bat batch c
    clj clojure cmake cmd coldfusion console cpp csharp css dart delphi diff dockerfile dos elixir
    erl erlang fortran fsharp go golang groovy haskell html html5 ini java javafx javascript js
    jscript json jsx julia kotlin lisp lua makefile matlab mysql nginx objc objective-c ocaml
    pascal patch perl php pl plsql powershell prolog ps py python r rails rb ruby rust sass scala
    scheme scss sh shell sql swift tcl toml ts tsql tsx typescript vb vba vbnet verilog vhdl vim
    xhtml xml xslt yaml yml zsh""".split()  # noqa: SIM905
)

# The box that a highlighter puts around one listing, with its toolbar and line numbers.
_BOX = re.compile(
    r"(?<!\S)(?:crayon-syntax|urvanov-syntax-highlighter-syntax|syntaxhighlighter|dp-highlighter"
    r"|wp_syntax|wp_codebox|codecolorer(?:-container)?|geshi|igbar|syntax_hilite|gist-file"
    r"|enlighter-default|enlighterjswrapper|codemirror|cm-editor|code-toolbar|hljs-ln"
    r"|highlighttable|lntable|rouge-table|codehilite|wp-block-kevinbatdorf-code-block-pro)(?!\S)",
    re.I,
)
_FURNITURE = re.compile(
    r"(?<!\S)(?:\S*(?:toolbar|gutters?)|(?:crayon|urvanov-syntax-highlighter)-(?:nums|info)"
    r"|tools|bar|gist-meta|enlighter-raw|wp_codebox_msgheader|copy-button)(?!\S)",
    re.I,
)
_NUMBERING = re.compile(r"line[-_]?n[ou]|gutter|(?<!\S)(?:lnt?|lnum|\w*lines)(?!\S)", re.I)
_NUMBERS = re.compile(r"[\d .:]+")
_LANGUAGE_NAME = re.compile(r"(?:lang(?:uage)?-)?([\w-]+)")
_LANGUAGE_ATTRIBUTES = ("class", "lang", "language", "data-lang", "data-enlighter-language")
_STRUCTURE = frozenset({"table", "thead", "tbody", "tr", "ol", "ul"})
_BLOCKS = ("p", "div", "pre", "ul", "ol", "table", "blockquote", "h2", "h3")

_ADDRESS = re.compile(r"https?://\S+")
# How a line of code begins, and a line of verse or prose hardly ever.
_CODE_LINE = re.compile(
    r"""[$#%]\ |\#[!a-z#]|//|/\*|--(?:$|\ )|>>>|@\w|\(:|\(\w+-\w|\[\w+\]$
    |[a-z-]+:(?:\s+\S+)?$
    |(?:sudo|apt|git|npm|pip|cd|ls|mkdir|chmod|curl|wget|docker|ssh|yum|deb|def|import|package|var
        |const|function|procedure|pragma|subtype|elif|elsif|endif|SELECT|INSERT\ INTO|ALTER)\b
    |(?:end|fi|done|begin|else|loop|return\b.{0,20}|end\ [\w\ ]+;)[;:]?$|type\ .*;|In\ \[\d
    |(?:if|for|while|class)\b.*(?::|\bloop)$|\w+(?:\s+"[^"]*"){2}|\w+\s\s+"[^"]*"$""",
    re.VERBOSE,
)
# What code is full of. Prose has these too, but not in every few words.
_CODE_SIGN = re.compile(
    r"""[={}\\|`]|[^\W_]_\w|\w\((?![a-zé]{1,5}\))|\w\[|</?\w[^<>]*>|->|::|&&|\$[A-Za-z_(]|\);
    |(?<!\S)(?:--?[A-Za-z]|[~.]*/\w|0x\w|"[\w-]+"\s+\S+\s+")|[a-z]{2}\.[A-Za-z]{2}
    |\b[a-z]{2,}[A-Z][a-z]|\w@\w|\d\ ?\.\.-?\d""",
    re.VERBOSE,
)
# What shows that lines in a plain paragraph are a program, and no list of prices or addresses.
_SYNTAX = re.compile(r"(?:[{}]|\);|</\w+>)\s*$|^\s*(?:>>>|def \w+\(|\$ [a-z]{2})", re.MULTILINE)
_FEWEST_TYPED_LINES = 3
_WORDS_PER_SIGN = 8
_LINE_START = 300  # characters, enough to judge a line by
_CODE_SHARE = 0.3  # of the lines, from which a text is a listing
_LETTER_SHARE = 0.6  # of the characters; below it, a text is a drawing or a program's output
_COMMAND_WORDS = 8  # fewer words on one line, with neither capital nor stop, are a command
_NO_LETTER = re.compile(r"[\x00-@\[-`{-\x7f\u2190-\u25ff]")


def is_code(text: str) -> bool:
    """Whether a text in fixed width is a listing. Writers also set poems and prose like that."""
    lines = [line for line in map(str.strip, _ADDRESS.sub("", text).splitlines()) if line]
    if sum(_is_code_line(line[:_LINE_START]) for line in lines) >= _CODE_SHARE * len(lines):
        return True
    words = " ".join(lines).split()
    characters = "".join(words)
    if len(_NO_LETTER.sub("", characters)) < _LETTER_SHARE * len(characters):
        return True
    if not characters.isascii() or (characters[-1] in ".!?" and not characters.endswith("..")):
        return False
    if len(lines) == 1:
        return len(words) == 1 or (len(words) < _COMMAND_WORDS and characters[0].islower())
    return len(words) < 1.5 * len(lines)  # a list of names


def is_typed_code(text: str) -> bool:
    """Whether a paragraph that no markup sets apart is a listing. Each line must look like code."""
    lines = text.splitlines()
    if len(lines) < _FEWEST_TYPED_LINES or not _SYNTAX.search(text):
        return False
    return all(_is_code_line(_ADDRESS.sub("", line).strip()[:_LINE_START]) for line in lines)


def _is_code_line(line: str) -> bool:
    signs = len(_CODE_SIGN.findall(line))
    return bool(_CODE_LINE.match(line)) or signs * _WORDS_PER_SIGN >= len(line.split())


def is_declared_code(listing: Element) -> bool | None:
    """Whether the markup says that `listing` is code, or verse. None if it says neither."""
    if "verse" in listing.get("class", ""):
        return False
    elements = [listing, *listing[:1]]
    values = " ".join(e.get(name, "") for e in elements for name in _LANGUAGE_ATTRIBUTES).lower()
    names = set(_LANGUAGE_NAME.findall(values)) - {"pl", "ps", "sh", "ts"}  # also human languages
    return True if names & PROGRAMMING_LANGUAGES else None


def holds_listing(element: Element, tag: str, classes: str) -> bool:
    """Whether `element` is set as one listing, which `is_code` may yet find to be a poem."""
    if tag in ("pre", "xmp", "textarea"):
        return True
    if tag in ("code", "tt"):
        has_lines = element.find(".//br") is not None or (element.text or "").count("\n") > 1
        is_one_block = has_lines and next(element.iter(_BLOCKS), None) is None
        return is_one_block and is_code("\n".join(element.itertext()))
    if classes and _is_box(classes):
        return "crayon-syntax-inline" not in classes
    return tag == "table" and _has_line_numbers(element)


@lru_cache(2**12)
def _is_box(classes: str) -> bool:
    return _BOX.search(classes) is not None


def _has_line_numbers(table: Element) -> bool:
    """Whether `table` begins with a cell of line numbers beside a cell of code."""
    first = next(table.iter("td"), None)
    code = None if first is None else first.getnext()
    if first is None or code is None or code.getnext() is not None or not len(code):
        return False
    if next(code.iter("pre", "code"), None) is None:
        return False
    numbers = " ".join(first.itertext()).split()
    is_column = len(numbers) > 1 or first.find(".//pre") is not None
    is_named = bool(_NUMBERING.search(first.get("class", "")))
    return all(map(_NUMBERS.fullmatch, numbers)) and (is_column or is_named)


def furniture(listing: Element) -> Iterator[Element]:
    """The toolbars and line numbers that a highlighter has put into `listing`."""
    for element in listing.iterdescendants("div", "td", "span", "a"):
        classes = element.get("class", "")
        is_bar = element.tag in ("div", "td") and _FURNITURE.search(classes)
        if is_bar or _numbers_lines(element, classes):
            yield element


def _numbers_lines(element: Element, classes: str) -> bool:
    if element.tag == "td":
        is_in_margin = element.getprevious() is None and element.getnext() is not None
    else:
        is_in_margin = element.tag != "div" and _NUMBERING.search(classes) is not None
    return is_in_margin and _NUMBERS.fullmatch(folded_text(element)) is not None


def layout(listing: Element) -> Iterator[tuple[Element, bool, str]]:
    """The texts in `listing` whose line ends only lay out the markup, without those line ends.

    Each comes with its element, and with whether it is that element's tail.
    """
    typed = {e for pre in listing.iter("pre", "xmp", "textarea") for e in pre.iter()}
    if listing.tag in ("code", "tt") and listing.find(".//br") is None:
        return
    for parent in listing.iter():
        if parent in typed and parent.tag not in _STRUCTURE:
            continue
        texts = [(parent, False, parent.text), *((child, True, child.tail) for child in parent)]
        for element, is_tail, text in texts:
            if text and "\n" in text:
                is_space = text.isspace() and parent.tag not in ("code", "tt")
                yield element, is_tail, "" if is_space else re.sub(r"[\r\n]", "", text)
