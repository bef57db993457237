"""The tokens that the words of a query can be in a corpus, whose texts are in any language."""

from flux.text.tokens import tokenise

_LANGUAGES = (None, "en", "fr", "it", "ca", "de")


def ways_to_cut(query: str) -> list[list[tuple[str, ...]]]:
    """For each run of non-spaces in a plain query, each sequence of tokens that it can be.

    `don't go` gives `[[("do", "n't"), ("don't",)], [("go",)]]`. The tokens are as typed, so compare
    them by their keys. In a script without spaces (`UNSPACED_RUN`) the neighbours decide where a
    word ends, so there the one cut given is only the likeliest.
    """
    return [_cuts(run) for run in query.split()]


def always_split(word: str) -> tuple[str, ...] | None:
    """The tokens of `word` if no language keeps it whole, so that no CQL token can match it."""
    runs = ways_to_cut(word)
    if not runs or (len(runs) == 1 and any(len(cut) == 1 for cut in runs[0])):
        return None
    return tuple(token for cuts in runs for token in cuts[0])


def _cuts(run: str) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(tokenise(run, language)) for language in _LANGUAGES))
