"""What the columns of a table are called on the screen, and what each means, in a line."""

from typing import NamedTuple


class Measure(NamedTuple):
    heading: str
    meaning: str
    is_optional: bool = False  # a narrow window hides it


_SPREAD = {
    "texts": Measure("texts", "How many posts and comments have it.", True),
    "writers": Measure("writers", "How many people use it. With few, it is somebody's habit."),
    "blogs": Measure("blogs", "How many blogs have it.", True),
}
_HITS = Measure("hits", "How often it occurs.")

# For each command, the columns that its page shows, in their order.
MEASURES: dict[str, dict[str, Measure]] = {
    "count": {
        "hits": _HITS,
        "per_million": Measure(
            "per million", "Hits in a million tokens, so that groups of any size can be compared."
        ),
        "per_million_low": Measure(
            "95% interval",
            "What other such blogs would give; where there are few blogs, other texts of these.",
            True,
        ),
        "tokens": Measure("tokens", "All words and signs of the group.", True),
        **_SPREAD,
        "top_blog_share": Measure(
            "top blog", "The share of the hits that the blog with the most has.", True
        ),
    },
    "collocations": {
        "together": Measure("together", "How often the word stands in the window of a hit."),
        "frequency": Measure("in all", "How often it occurs in the selected texts.", True),
        "log_dice": Measure(
            "log Dice",
            "How closely the two go together, whatever the size of the corpus. "
            "14 is always; each point less is half as often.",
        ),
        "log_likelihood": Measure(
            "log-likelihood",
            "How sure it is that the word is commoner in the windows than elsewhere. "
            "It favours frequent words.",
            True,
        ),
        **_SPREAD,
    },
    "keywords": {
        "frequency": Measure("here", "How often it occurs in the selected texts."),
        "per_million": Measure("per million", "Its uses in a million selected tokens.", True),
        "reference_frequency": Measure("there", "How often it occurs in the texts compared with."),
        "reference_per_million": Measure(
            "per million there", "Its uses in a million tokens of those.", True
        ),
        "log_likelihood": Measure(
            "log-likelihood",
            "How sure it is that the two sides differ. It favours frequent words, "
            "and is negative for a word that is rarer here.",
        ),
        "log_ratio": Measure(
            "log ratio",
            "How large the difference is: 1 is twice as frequent here, 2 is four times.",
            True,
        ),
        **_SPREAD,
    },
    "new-words": {
        "hits": _HITS,
        "first_date": Measure(
            "first certain", "The first use, dated by the last change of its text."
        ),
        "first_possible": Measure(
            "first possible", "The earliest date of publication. That text may be edited.", True
        ),
        **_SPREAD,
        "language": Measure("language", "That of the first certain use.", True),
        "in_dictionary": Measure(
            "in dictionary", "Whether the dictionary of that language has the word.", True
        ),
    },
}
