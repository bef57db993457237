"""Errors and outcomes in the words of the screens.

The rest of flux speaks to a terminal. Here a flag becomes the label of its control, and a command
that is recommended becomes a button.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from flux.errors import UsageError
from flux.find.options import BlogSearch
from flux.options import Option, OptionError, Options
from flux.search.questions import QUESTIONS
from flux.settings import Settings
from flux.web.addresses import with_unicode_hosts

NoticeKind = Literal["error", "warning", "outcome"]

# The labels of controls that are no declared options.
_LABELS = {
    "--dropped": "With the dropped posts",
    "--encoding": "Encoding of a list",
    "--hide-words": "Words to hide",
    "--keep-words": "Words to keep",
    "--model": "Model",
    "--pseudonymise": "Replace names and contact details",
    "--split-comments": "Each comment as a text of its own",
    "--with-copies": "Erase its copies too",
}
# Advice that no screen can follow, or needs to, and what is said in its place.
_REWORDED = {
    r"; --restart begins anew": "",
    r" --reset \w+ takes it back\.": "",
    r" To make it [\w ]+, add --column \S+": "",
    r" Repeat --lang for each language\.": " Put commas between them.",
    r", as in: --cql '(.*)'": r", as in: \1",
    r"set the blog's author with flux curate": "correct the author of its posts",
    r"--coder (\w+) settles it": r"The coder “\1” settles it",
    r", or search without --cql": ", or type it as a plain word",
    r"For patterns add --cql": 'A pattern begins with " or [',
    r"(Make one|Give some) with flux (?:subcorpus|label)\.": r"\1 first.",
    r"in flux search, count or collocations": "in a concordance, a count or collocations",
    r"run the same command again": "try again",
    r"Run flux check\.": "Check the corpus.",
    r"run this command again": "erase it again",
    r" `flux (?:status|validate)[^`]*` [^.]*\.": "",
    r": `flux harvest dump` prints its URLs": "",
    r"^--lang (?=')": "",
    r" --coder .+ settles it\.| Give each coder's with --coder NAME\.": "",
    r"with flux build .*manifest\.jsonl": "by uploading its manifest.jsonl",
    r"flux count has": "the counts have",
    r" Set it with flux build -o CORPUS\.": "",
    r"(?<=Use )--tagger spacy": "spaCy",
}
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z](?: (?:N|NAME|FILE)\b)?")


@dataclass(frozen=True)
class Remedy:
    """A button that leads to the page where something can be mended or gone on with."""

    label: str
    address: str


_CHECK = Remedy("Check and repair", "/check")
_BUILD = Remedy("Go to the build", "/build")
_TAG = Remedy("Add parts of speech", "/annotate")
# A command in a message, what is said in its place, and the page that does the same.
_COMMANDS = (
    (r"Run flux check (?:.+ )?--repair\.?", "A repair can mend this.", _CHECK),
    (r"with flux check --repair --discard", "in a repair", _CHECK),
    (r"run flux check --repair", "repair the corpus", _CHECK),
    (r"flux check(?= names)", "a check", _CHECK),
    (r" To add it, run: .*", "", _TAG),
    (r"run flux annotate again", "tag the corpus again", _TAG),
    (r"Run flux update", "Update the corpus", _BUILD),
    (r"give flux build", "add", _BUILD),
    (r" To go on: flux build .*", "", _BUILD),
    (r"(?:(?<=o on)|(?<=o on later)) with flux (?:build -o|update) .*?(?=, or |$)", "", _BUILD),
)


@dataclass(frozen=True)
class Notice:
    """What stands at the top of a page."""

    kind: NoticeKind
    text: str
    remedy: Remedy | None = None


def notice(
    kind: NoticeKind, message: str, remedy: Remedy | None = None, *, of_a_build: bool = False
) -> Notice:
    """`message` for the screen. Its further lines quote the user, and stay as they are.

    Some flags, such as --sample, are both a setting and an option of a question: `of_a_build`
    says which is meant.
    """
    text, line_break, quoted = message.partition("\n")
    for pattern, words, page in _COMMANDS:
        text, count = re.subn(pattern, words, text)
        remedy = remedy or (page if count else None)
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    options = _options_by_flag(of_a_build)
    named = [options[flag] for flag in map(_flag_of, _FLAG.finditer(text)) if flag in options]
    if settings := [each for each in named if each == Settings.options().get(each.name)]:
        remedy = remedy or setting_remedy(settings[0].name)
    labels = _LABELS | {flag: each.form_label for flag, each in options.items()}
    text = _FLAG.sub(lambda found: _labelled(found, labels), text)
    return Notice(kind, with_unicode_hosts(text) + line_break + quoted, remedy)


def worded(error: UsageError) -> str:
    if isinstance(error, OptionError):
        return f"“{error.option.form_label}” {error.problem}"
    return str(error)


def setting_remedy(name: str) -> Remedy:
    return Remedy("Change this setting", f"/build?setting={name}#setting-{name}")


def _flag_of(found: re.Match[str]) -> str:
    return found[0].partition(" ")[0]


def _labelled(found: re.Match[str], labels: dict[str, str]) -> str:
    """What is no flag of flux is the user's own text."""
    label = labels.get(_flag_of(found))
    return f"“{label}”" if label else found[0]


@cache
def _options_by_flag(of_a_build: bool) -> dict[str, Option]:
    """Of two options with one flag, the later one counts."""
    building: list[type[Options]] = [BlogSearch, Settings]
    asking = list(QUESTIONS.values())
    kinds = [*asking, *building] if of_a_build else [*building, *asking]
    return {flag: each for kind in kinds for each in kind.options().values() for flag in each.flags}
