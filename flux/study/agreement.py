"""How many labels a corpus has, and how far their coders agree."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations

from flux.corpus.labels import (
    FINAL,
    LabelKey,
    checked_name,
    labels_by_hit,
    read_labels,
    require_scheme,
)
from flux.corpus.reading import CorpusLike, open_snapshot
from flux.errors import UsageError
from flux.search.rows import Row, Rows
from flux.study.labelling import present_hits
from flux.text.keys import name_key

log = logging.getLogger(__name__)


def list_labels(corpus: CorpusLike, scheme: str | None = None) -> Rows:
    """A row for each scheme, coder and label, with its `lines`.

    Beside those are the `outdated` ones, whose text has changed, or is not kept now.
    """
    with open_snapshot(corpus) as snapshot:
        labels = read_labels(snapshot.path)
        if scheme is not None:
            require_scheme(labels, scheme := checked_name(scheme, "scheme"))
            labels = {key: label for key, label in labels.items() if key.scheme == scheme}
        present = present_hits(snapshot, {key.hit for key in labels})
    header = "scheme", "coder", "label", "lines", "outdated"
    groups: dict[tuple[str, str, str], list[LabelKey]] = defaultdict(list)
    for key, label in labels.items():
        groups[key.scheme, key.coder, name_key(label.value)].append(key)
    rows: list[Row] = []
    for (name, coder, _), keys in sorted(groups.items()):
        [(shown, _)] = Counter(labels[key].value for key in keys).most_common(1)
        lines = sum(key.hit in present for key in keys)
        rows.append(dict(zip(header, (name, coder, shown, lines, len(keys) - lines), strict=True)))
    return Rows(rows, header, len(rows))


def label_agreement(corpus: CorpusLike, scheme: str) -> Rows:
    """`lines` that two or more `coders` labelled, the share with `agreement`, and `alpha`.

    The first row is of all coders. With more than two, a row for each pair follows.
    """
    scheme = checked_name(scheme, "scheme")
    with open_snapshot(corpus) as snapshot:
        labels = read_labels(snapshot.path)
        require_scheme(labels, scheme)
        by_hit = labels_by_hit(labels, scheme)
        lines = [by_hit[hit] for hit in present_hits(snapshot, by_hit)]
    if outdated := len(by_hit) - len(lines):
        log.warning("Lines left out, since their text has changed or gone: %s.", f"{outdated:,}")
    coders = sorted({coder for line in lines for coder in line} - {FINAL})
    groups = [coders, *(combinations(coders, 2) if len(coders) > 2 else ())]
    rows = [_agreement(group, lines) for group in groups]
    if not rows[0]["lines"]:
        raise UsageError(
            f"No hit has a label for {scheme} from two coders. Give each coder's with --coder NAME."
        )
    return Rows(rows, rows[0], len(rows))


def krippendorff_alpha(lines: Iterable[Collection[str]]) -> float | None:
    """For nominal labels, two or more a line. None if all are the same: then it is undefined."""
    totals: Counter[str] = Counter()
    observed = 0.0
    for line in lines:
        counts = Counter(line)
        totals += counts
        observed += _differing_pairs(counts) / (len(line) - 1)
    if len(totals) < 2:
        return None
    return 1 - observed * (totals.total() - 1) / _differing_pairs(totals)


def _differing_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def _agreement(coders: Collection[str], lines: list[dict[str, str]]) -> Row:
    given = ([name_key(line[coder]) for coder in coders if coder in line] for line in lines)
    shared = [line for line in given if len(line) > 1]
    agreed = sum(len(set(line)) == 1 for line in shared)
    return {
        "coders": "|".join(coders),
        "lines": len(shared),
        "agreement": agreed / len(shared) if shared else None,
        "alpha": krippendorff_alpha(shared),
    }
