"""The tokens that the words of a query can be in a corpus, whose texts are in any language."""

from collections.abc import Sequence

from flux.text.clitics import LANGUAGES_WITH_CLITICS
from flux.text.token_rules import cut_run
from flux.text.tokens import tokenise

_HOST = "ea"  # a word for a clitic to lean on


def ways_to_cut(query: str) -> list[list[tuple[str, ...]]]:
    """For each run of non-spaces in a plain query, each sequence of tokens that it can be.

    `don't` can be `("do", "n't")`, `Dr` can be `("Dr.",)` and `tu` can be `("-tu",)`. The tokens
    are as typed, so compare them by their keys. In a script without spaces (`UNSPACED_RUN`) the
    neighbours decide where a word ends, so there the cut given is only the likeliest.
    """
    return [_with_attached_signs(run) for run in query.split() if cut_run(run, None)]


def always_split(word: str, languages: Sequence[str | None] = (None,)) -> tuple[str, ...] | None:
    """The tokens of `word` if none of a corpus's `languages` keeps it whole.

    No CQL token can then match it. By default it is cut as in a text of unknown language.
    """
    runs = [cuts for run in word.split() if (cuts := _cuts(run, languages))]
    if not runs or (len(runs) == 1 and any(len(cut) == 1 for cut in runs[0])):
        return None
    return tuple(token for cuts in runs for token in cuts[0])


def _cuts(
    run: str, languages: Sequence[str | None] = LANGUAGES_WITH_CLITICS
) -> list[tuple[str, ...]]:
    """The cuts of `run` in each language and in each case, the likeliest first."""
    cuts = []
    for language in languages:
        cuts += [tokenise(run, language), cut_run(run, language)]
        if (before := cut_run(_HOST + run, language))[0] == _HOST:
            cuts.append(before[1:])
        if (after := cut_run(run + _HOST, language))[-1] == _HOST:
            cuts.append(after[:-1])
        # Some rules look at capitals, and a query ignores them: at&t finds AT&T.
        for cased in (run.lower(), run.upper(), run.title()):
            if len(cased) == len(run):
                cuts.append(_cut_like(run, cut_run(cased, language)))
    for cut in list(cuts):
        if cut[-1:] == ["."] and len(cut) > 1 and cut[-2][-1].isalnum():
            cuts.append([*cut[:-2], f"{cut[-2]}."])  # an abbreviation or an ordinal
        elif cut and cut[-1].endswith(".") and cut[-1][:-1].isalnum():
            cuts.append([*cut[:-1], cut[-1][:-1], "."])
    return list(dict.fromkeys(tuple(cut) for cut in cuts if cut))


def _cut_like(run: str, model: list[str]) -> list[str]:
    """`run` in pieces as long as those of `model`; none if they do not add up to it."""
    pieces = []
    for token in model:
        pieces.append(run[: len(token)])
        run = run[len(token) :]
    return [] if run else pieces


def _with_attached_signs(run: str) -> list[tuple[str, ...]]:
    """People leave out the stop of an abbreviation and the hyphen of a clitic."""
    cuts = _cuts(run)
    cuts += [(*cut[:-1], f"{cut[-1]}.") for cut in cuts if cut[-1].isalnum()]
    if run.isalpha():
        cuts += [cut for sign in ("-", "-t-") for cut in _cuts(sign + run) if len(cut) == 1]
    return list(dict.fromkeys(cuts))
