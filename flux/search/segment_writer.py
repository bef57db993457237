"""Writing a segment from the contents of parts, and reading such contents back for a merge."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flux.progress import Progress
from flux.search.array_files import Arrays, write_arrays
from flux.search.arrays import (
    Numbers,
    bounds_of,
    encoded,
    inverse,
    narrowest,
    numbers,
    numeric,
    strings,
    taken,
)
from flux.search.blog_counts import blog_count_arrays
from flux.search.lexicon import lexicon_arrays, searched_form, sort_key
from flux.search.part_contents import TYPE_FIELDS, Contents, StringColumn, joined_types
from flux.search.postings import postings_arrays
from flux.search.segment import CODE, JOINED, LEVELS, QUOTED, SEPARATOR, TEXT_NUMBERS, Segment
from flux.text.search_terms import terms

_TOKENS_AT_ONCE = 1 << 22


def write_segment(
    path: Path, pieces: list[Contents], erased: dict[str, int], progress: Progress
) -> None:
    """The list is emptied on the way, so that no token is held twice."""

    def report(step: int) -> None:
        if tokens_in_all > _TOKENS_AT_ONCE:  # a smaller one takes no time to speak of
            progress("Writing the index", step, 5)

    tokens_in_all = sum(len(piece.tokens) for piece in pieces)
    report(0)
    parts = [part for piece in pieces for part in piece.parts]
    arrays = _text_arrays(pieces)
    facet_names = sorted({name for piece in pieces for name in piece.facets})
    for name in facet_names:
        values, rows = _united([_facet(piece, name) for piece in pieces])
        arrays |= {f"facets.{name}.values": values, f"facets.{name}.rows": narrowest(rows)}

    types, rows = encoded(pa.concat_arrays([piece.types for piece in pieces]))
    report(1)
    type_arrays, languages, order = _type_arrays(types)
    del types
    report(2)
    renumbered = inverse(order)[rows]
    tokens, frequencies = _tokens(pieces, renumbered, len(order))
    arrays |= type_arrays | _border_arrays(tokens, type_arrays["types.marks"])
    report(3)
    arrays |= {"tokens": tokens} | postings_arrays(tokens[:-1] >> 2, frequencies)
    report(4)
    arrays |= blog_count_arrays(arrays)
    sizes = np.bincount(arrays["types.language"], frequencies).astype(int).tolist()
    about = {"parts": parts, "facets": facet_names, "languages": languages, "language_sizes": sizes}
    write_arrays(path, arrays, about | {"erased": erased})


def contents_of(segment: Segment, first_part: int, end_part: int) -> Contents:
    """Some adjoining parts of a segment, with no word or value that only other parts have."""
    file = segment.file
    texts = slice(*segment.part_bounds[[first_part, end_part]])
    tokens = segment.tokens[slice(*segment.starts_of("text")[[texts.start, texts.stop]])]
    is_used = np.zeros(segment.type_count, bool)
    for start in range(0, len(tokens), _TOKENS_AT_ONCE):
        is_used[tokens[start : start + _TOKENS_AT_ONCE] >> 2] = True
    used = np.flatnonzero(is_used)
    fields = [
        segment.words.forms(used),
        taken(strings(segment.languages), file["types.language"][used]),
        numeric(segment.marks[used]).cast(pa.string()),
        *(taken(file[f"{tag}.values"], tag_rows(segment, tag)[used]) for tag in ("lemma", "pos")),
    ]
    facets = {}
    for name in file.about["facets"]:
        values, rows = segment.facet(name)
        present, rows = np.unique(rows[texts], return_inverse=True)
        if (values := taken(values, present)).to_pylist() != [""]:
            facets[name] = values, rows
    return Contents(
        segment.parts[first_part:end_part],
        joined_types(fields),
        _renumbered(tokens, np.cumsum(is_used, dtype=np.int32) - 1, np.empty_like(tokens)),
        {name: segment.text_numbers(name)[texts].copy() for name in TEXT_NUMBERS},
        facets,
    )


def tag_rows(segment: Segment, tag: str) -> Numbers:
    """For each type, its row among the values of one of spaCy's tags."""
    rows = segment.file[f"{tag}.rows"]
    return np.asarray(rows) if len(rows) else np.zeros(segment.type_count, np.uint8)


def _text_arrays(pieces: list[Contents]) -> Arrays:
    arrays: Arrays = {
        f"texts.{name}": np.concatenate([piece.texts[name] for piece in pieces]).astype(kind)
        for name, kind in TEXT_NUMBERS.items()
    }
    return arrays | {"starts.text": bounds_of(arrays["texts.tokens"]).astype(np.int32)}


def _facet(piece: Contents, name: str) -> StringColumn:
    return piece.facets.get(name) or (strings([""]), np.zeros(len(piece.texts["tokens"]), int))


def _united(columns: list[StringColumn]) -> StringColumn:
    values, places = encoded(pa.concat_arrays([values for values, _ in columns]))
    shifts = bounds_of([len(values) for values, _ in columns])
    rows = [places[shift:][rows] for shift, (_, rows) in zip(shifts, columns, strict=False)]
    return values, np.concatenate(rows)


def _type_arrays(types: pa.Array) -> tuple[Arrays, list[str], Numbers]:
    """The arrays, the languages, and for each type of the segment its row in `types`."""
    lists = pc.split_pattern(types, SEPARATOR).values
    fields = {
        name: taken(lists, np.arange(number, len(lists), len(TYPE_FIELDS)))
        for number, name in enumerate(TYPE_FIELDS)
    }
    arrays, order = lexicon_arrays("word", fields["word"])
    marks = numbers(fields["marks"].cast(pa.uint8()))[order]
    languages, rows = encoded(fields["language"])
    arrays |= {"types.marks": marks, "types.language": narrowest(rows[order])}
    for tag in ("lemma", "pos"):
        values, rows = encoded(fields[tag])
        rows = narrowest(rows[order] if len(values) > 1 else rows[:0])
        arrays |= {f"{tag}.values": values, f"{tag}.rows": rows}
    arrays |= _term_arrays(arrays["word.values"], arrays["word.keys"], marks)
    return arrays, languages.to_pylist(), order


def _term_arrays(words: pa.Array, keys: pa.Array, marks: Numbers) -> Arrays:
    """The terms of those types whose only term is not their key. Plain queries look them up."""
    is_plain = numbers(pc.ascii_is_alnum(words).cast(pa.uint8())) & (marks & JOINED == 0)
    others = np.flatnonzero(is_plain == 0)
    listed, counts, joined = [], [], set()
    entries: list[tuple[str, str, int, int]] = []
    columns = others.tolist(), taken(words, others).to_pylist(), taken(keys, others).to_pylist()
    for number, word, key in zip(*columns, strict=True):
        found = terms(searched_form(word))
        if marks[number] & JOINED:
            joined.update(found[-1:])
        if found != [key]:
            listed.append(number)
            counts.append(len(found))
            entries += [(sort_key(term), term, number, place) for place, term in enumerate(found)]
    entries.sort()
    return {
        "terms.listed_types": np.array(listed, np.int32),
        "terms.counts": np.array(counts, np.int32),
        "terms.values": strings(entry[1] for entry in entries),
        "terms.types": np.array([entry[2] for entry in entries], np.int32),
        "terms.places": narrowest(np.array([entry[3] for entry in entries], np.int64)),
        "terms.joined": strings(sorted(joined)),
    }


def _tokens(pieces: list[Contents], new_types: Numbers, count: int) -> tuple[Numbers, Numbers]:
    """All tokens, and the frequency of each type. `new_types` has the pieces' types in a row."""
    tokens = np.empty(sum(len(piece.tokens) for piece in pieces) + 1, np.int32)
    tokens[-1] = LEVELS["text"]
    filled = 0
    while pieces:
        piece = pieces.pop(0)
        _renumbered(piece.tokens, new_types, tokens[filled : filled + len(piece.tokens)])
        filled, new_types = filled + len(piece.tokens), new_types[len(piece.types) :]
    frequencies = np.zeros(count, np.int64)
    for start in range(0, filled, _TOKENS_AT_ONCE):
        frequencies += np.bincount(tokens[:-1][start : start + _TOKENS_AT_ONCE] >> 2, None, count)
    return tokens, frequencies


def _renumbered(tokens: Numbers, new_types: Numbers, out: Numbers) -> Numbers:
    for start in range(0, len(tokens), _TOKENS_AT_ONCE):
        some = tokens[start : start + _TOKENS_AT_ONCE]
        out[start : start + len(some)] = new_types[some >> 2] << 2 | some & 3
    return out


def _border_arrays(tokens: Numbers, marks: Numbers) -> Arrays:
    sentences = np.flatnonzero(tokens.astype(np.uint8) & 3).astype(np.int32)
    paragraphs = sentences[tokens[sentences] & 3 >= LEVELS["p"]]
    of_paragraphs = marks[tokens[paragraphs[:-1]] >> 2] & (QUOTED | CODE)
    marked = np.flatnonzero(of_paragraphs)
    return {
        "starts.s": sentences,
        "starts.p": paragraphs,
        "passages.starts": paragraphs[marked],
        "passages.ends": paragraphs[marked + 1],
        "passages.marks": of_paragraphs[marked],
    }
