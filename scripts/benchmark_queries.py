"""Time queries beside CQP, on generated text. It needs Linux, and CWB's programs on PATH.

    python -m scripts.benchmark_queries [--tokens 102000000] [--folder DIR] [--only queries ...]

What is already in --folder is used again. Exits with 1 if any hit differs from CQP's.
"""

import argparse
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import cycle, islice
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
import pyarrow.compute as pc
from pyarrow import csv

import flux
from extract.model import Body, Comment, Node, Post
from flux.corpus.reading import open_snapshot
from flux.search import attributes
from flux.search.arrays import Numbers, bounds_of, string_bytes, strings, taken
from flux.search.corpus_index import CorpusIndex, open_index
from flux.search.index import update_index
from flux.search.queries import parse_query
from flux.search.scope import HitBatch, open_scope
from scripts.benchmark_search import FLUX, SYLLABLES, megabytes
from tests.flux.corpus.stored import published, put

POSTS_PER_BLOG, TOKENS_PER_POST, RANKS = 100, 500, 5_000_000
COMMON = "der die und in das zu den nicht von ist ich mit sich auf für ein wenn dann sehr über"
ENDINGS = ("", "en", "", "e", "ung", "", "er", "t", "lich", "ät", "s")
INFLECTION = re.compile("(?<=[aeiou])(?:en|er|e|t|s)$")
QUERIES = (
    '"tatata"', '"nirgends"', '"der"', '"und"%c', '"uber"%cd', '".*ung"', '"ta.*"', '".*sasa.*"%c',
    '"[A-Z].*ät"', '"in" "der"', '"sehr" ".*lich"', '"der|die|das" ".*en" ".*ung"',
    '"nicht" [] "und"', '"ich" []{0,3} "nicht"', '"wenn" []* "dann" within s', '[] "über"',
    '("mit" | "von" "der") ".*e"', '"sehr"+ [word=".*e" & word!="die"]',
    '"ein"? ".*en"* ".*ung"', r'[word!="[a-zäü].*"] "\."',
)  # fmt: skip
# These were written after the engine had been tuned. Each has any filters of its own.
FURTHER_QUERIES: dict[str, dict[str, str]] = {
    '[lemma="ti"]': {},
    '[lemma="to"] [lemma="s.*"]': {},
    '"nicht" @[lemma=".*lich"]': {"kind": "comment"},
    '[lemma="tu" & word!="tu"] []{0,2} "ist"': {"year": "2014"},
    '"von" ".*ät"': {"blog": "https://blog7.example/"},
    '"ich" []{5,20} "sich" within s': {},
    '"sehr" []* [lemma="da"] []* "für" within s': {},
    '"auf" [word!=","]{2,8} "dann"': {"kind": "post"},
    '<s> "Wenn" []* "," "dann" within s': {},
    '"ist" ".*er"%c "\\." </s>': {},
}
NODE = '"sehr"'
WORD_LIST = "cwb-lexdecode -f"
# CWB gives the counts behind the same tables, from CQP's commands or from its own programs.
TABLES: dict[str, tuple[Callable[..., object], str, list[str]]] = {
    f"Trend of `{NODE}`": (
        partial(flux.count_corpus, query=NODE, cql=True, by="year"),
        f"A = {NODE}; group A match text_year; group A match text_blog by match text_year;"
        "B = <text> [] expand to text; tabulate B match, matchend, match text_year;",
        [],
    ),
    f"Collocations of `{NODE}`": (
        partial(flux.find_collocations, query=NODE, cql=True, limit=100),
        f"A = {NODE};" + "".join(f"group A match[{n}] word;" for n in range(-5, 6) if n),
        [f"{WORD_LIST} BLOGS"],
    ),
    "Word list": (partial(flux.count_corpus, by="word", limit=100), "", [f"{WORD_LIST} BLOGS"]),
    'List of `".*ung"`': (
        partial(flux.count_corpus, query='".*ung"', cql=True, by="word", limit=100),
        'A = ".*ung"; group A match word;',
        [],
    ),
    "Keywords of comments": (
        lambda index: flux.find_keywords(index, flux.Selection(kind="comment"), limit=100),
        "",
        ["cwb-scan-corpus -q BLOGS word+0 ?text_kind+0=/comment/", f"{WORD_LIST} BLOGS"],
    ),
}
COMMANDS = (
    "search der --sort right", "count sehr", "collocations sehr", "keywords --kind comment",
    "new-words --since 2020", "count --by word", "count --by word --limit 0",
    "count --cql '[] []' --by word",
)  # fmt: skip
COLUMNS = ("year", "blog", "kind")  # of the texts in CWB
TEXTS_AT_ONCE = 5000
ROUNDS, ENOUGH_SECONDS = 5, 0.5


@lru_cache(500_000)
def word(rank: int) -> str:
    """Rarer words are longer. A third are capitalised, and most have an ending."""
    if rank < len(common := COMMON.split()):
        return common[rank]
    stem, rest = "", rank // len(ENDINGS)
    while rest:
        rest, digit = divmod(rest - 1, len(SYLLABLES))
        stem += SYLLABLES[digit]
    return (stem if rank % 3 else stem.capitalize()) + ENDINGS[rank % len(ENDINGS)]


def posts_of(number: int) -> Iterator[Post]:
    """Words follow the law of Zipf and Mandelbrot, and each blog has favourites of its own."""
    draw = np.random.default_rng(number)
    size = POSTS_PER_BLOG * TOKENS_PER_POST
    ranks = 3 * (1 - draw.random(size) * (1 - (RANKS / 3) ** -0.15)) ** (-1 / 0.15) - 3
    ranks = np.where(
        draw.random(size) < 0.05, draw.choice(draw.integers(RANKS, size=300), size), ranks
    )
    distinct, rows = np.unique(ranks.astype(int), return_inverse=True)
    words = cycle(np.array(list(map(word, distinct.tolist())), object)[rows].tolist())

    def sentence(length: int) -> str:
        chosen = list(islice(words, length))
        text = ", ".join(" ".join(clause) for clause in (chosen[:8], chosen[8:]) if clause)
        return f"{text[0].upper()}{text[1:]}."

    def body(paragraphs: int) -> Body:
        lengths = draw.integers(4, 23, (paragraphs, 3)).tolist()
        return tuple(Node("p", (" ".join(map(sentence, each)),)) for each in lengths)

    blog = f"https://blog{number}.example/"
    for serial in range(POSTS_PER_BLOG):
        about = {"date": f"{draw.integers(2005, 2025)}-05-{serial % 28 + 1:02}", "language": "de"}
        yield Post(
            id=f"d{draw.integers(2**63):016x}",
            url=f"{blog}{serial}/",
            blog=blog,
            title=sentence(5),
            body=body(9),
            comments=tuple(Comment(id=n, body=body(1), **about) for n in range(draw.integers(5))),
            **about,
        )


def stem(word: str, language: str | None) -> str:
    """The lemma of a generated word, which no dictionary knows."""
    return INFLECTION.sub("", word.lower())


def generate(folder: Path, tokens: int) -> None:
    corpus = flux.Corpus.create(folder, flux.Settings(), max(1, tokens // 6_000_000))
    for number in range(tokens // (POSTS_PER_BLOG * TOKENS_PER_POST)):
        put(corpus, posts_of(number))
    published(corpus)


def vertical(index: CorpusIndex) -> Iterator[memoryview]:
    """The index's words, lemmas, sentences and texts, as CWB reads them."""
    columns = [index.values_at(name, np.arange(index.text_count)).to_pylist() for name in COLUMNS]
    tag = "</s>\n</text>\n<text " + " ".join(f'{name}="{{}}"' for name in COLUMNS) + ">\n<s>\n"
    borders = strings(["", "</s>\n<s>\n", *map(tag.format, *columns)])
    tab, newline, nothing = strings(["\t", "\n", ""])
    for run in index.runs:
        segment, starts = run.segment, run.text_starts
        lemmas = index.attribute(segment, "lemma")
        lemma_of_type = taken(lemmas.lexicon.values, lemmas.rows_of(np.arange(segment.type_count)))
        lines = pc.binary_join_element_wise(
            segment.words.values, tab, lemma_of_type, newline, nothing
        )
        for first in range(0, len(starts) - 1, TEXTS_AT_ONCE):
            some = starts[first : first + TEXTS_AT_ONCE + 1]
            tokens = segment.tokens[some[0] : some[-1]]
            rows = np.minimum(tokens & 3, 1)
            rows[some[:-1] - some[0]] = 2 + run.texts.start + first + np.arange(len(some) - 1)
            pieces = taken(borders, rows), taken(lines, tokens >> 2)
            offsets, data = string_bytes(pc.binary_join_element_wise(*pieces, nothing))
            yield data[: offsets[-1]].data


def encode(index: CorpusIndex, folder: Path) -> None:
    data, registry = folder / "blogs", folder / "registry"
    data.mkdir(parents=True)
    registry.mkdir()
    command = ["cwb-encode", "-q", "-c", "utf8", "-d", str(data), "-R", str(registry / "blogs")]
    command += ["-P", "lemma", "-S", "s", "-S", f"text:0+{'+'.join(COLUMNS)}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        encoder.stdin.writelines(vertical(index))
        encoder.stdin.write(b"</s>\n</text>\n")
    subprocess.run(["cwb-makeall", "-r", registry, "BLOGS"], check=True, stdout=2)


class Cwb:
    """One CQP that keeps the corpus open, and CWB's other programs."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._registry = folder, str(folder / "registry")
        command = ["cqp", "-c", "-r", self._registry, "-D", "BLOGS"]
        self._cqp = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, commands: str) -> None:
        assert self._cqp.stdin
        assert self._cqp.stdout
        self._cqp.stdin.write(f"{commands}\n.EOL.;\n".encode())
        self._cqp.stdin.flush()
        for line in self._cqp.stdout:
            if line.startswith(b"-::-EOL-::-"):
                return
        raise RuntimeError(f"CQP ended at {commands}")

    def run(self, commands: str, programs: list[str]) -> None:
        self.ask(commands)
        for program, *arguments in map(str.split, programs):
            command = [program, "-r", self._registry, *arguments]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def spans(self, name: str) -> Numbers:
        """The first and the last position of each hit of a named query."""
        path = self._folder / "hits.tsv"
        path.unlink(missing_ok=True)
        self.ask(f'dump {name} > "{path}"; discard {name};')
        if not path.stat().st_size:
            return np.zeros((2, 0), int)
        names = csv.ReadOptions(column_names=["first", "last", "target", "keyword"])
        table = csv.read_csv(path, names, csv.ParseOptions(delimiter="\t"))
        return np.array([table["first"], table["last"]])

    def clock(self) -> float:
        """The CPU seconds that all its programs have used."""
        nanoseconds = Path(f"/proc/{self._cqp.pid}/schedstat").read_text().split()[0]
        return int(nanoseconds) / 1e9 + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def quickest(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """In milliseconds. Slow work is done only once."""
    times: list[float] = []
    while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
        start = clock()
        work()
        times.append(clock() - start)
    return 1000 * min(times)


def batches_of(index: CorpusIndex, query: str, filters: dict[str, str]) -> list[HitBatch]:
    selection = flux.Selection(where=[f"{name}={value}" for name, value in filters.items()])
    with open_scope(index, selection) as scope:
        return list(scope.hits(parse_query(query, cql=True, match_case=False)))


def spans_of(index: CorpusIndex, batches: Iterable[HitBatch]) -> Numbers:
    """As `Cwb.spans`."""
    text_starts, spans = bounds_of(index.text_numbers("tokens")), [np.zeros((2, 0), int)]
    for batch in batches:
        first = text_starts[batch.texts()] + batch.offsets()
        spans.append(np.array([first, first + batch.matches.ends - batch.matches.starts - 1]))
    return np.hstack(spans)


def in_cqp(query: str, filters: dict[str, str]) -> str:
    pattern, _, unit = query.partition(" within ")
    tests = " & ".join(f'match.text_{name}="{value}"%l' for name, value in filters.items())
    return f"A = {pattern}{f' :: {tests}' if tests else ''} within {unit or 'text'};"


def compare_queries(index: CorpusIndex, cwb: Cwb, queries: dict[str, dict[str, str]]) -> bool:
    print("\n| Query | Hits | flux (ms) | CQP (ms) | Ratio |\n|---|--:|--:|--:|--:|")
    times, agree = [], True
    for query, filters in queries.items():
        spans = spans_of(index, batches_of(index, query, filters))
        ours = quickest(partial(batches_of, index, query, filters))
        commands = (f"set Optimize {each}; {in_cqp(query, filters)}" for each in ("off", "on"))
        theirs = min(quickest(partial(cwb.ask, each), cwb.clock) for each in commands)
        hits = f"{spans.shape[1]:,}"
        if not np.array_equal(spans, expected := cwb.spans("A")):
            agree, hits = False, f"{hits}, not the same as CQP's {expected.shape[1]:,}"
        name = ", ".join([f"`{query}`", *map(" ".join, filters.items())]).replace("|", "\\|")
        print_row(f"{name} | {hits}", ours, theirs)
        times.append((ours, theirs))
    print_row("Geometric mean |", *map(geometric_mean, zip(*times, strict=True)))
    return agree


def compare_tables(index: CorpusIndex, cwb: Cwb) -> None:
    print("\n| Table | flux (ms) | CWB (ms) | Ratio |\n|---|--:|--:|--:|")
    for name, (function, commands, programs) in TABLES.items():
        function(index)
        theirs = quickest(partial(cwb.run, commands, programs), cwb.clock)
        print_row(name, quickest(partial(function, index)), theirs)


def print_row(name: str, ours: float, theirs: float) -> None:
    print(f"| {name} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.1f} |", flush=True)


def print_sizes(index: CorpusIndex, folder: Path) -> None:
    tokens = sum(segment.size for segment in index.segments)
    sizes = [each for segment in index.segments for each in segment.file.sizes().items()]
    of_words = sum(size for name, size in sizes if not name.startswith(("facets.", "texts.")))
    borders = sum(size for name, size in sizes if name.startswith(("starts.", "passages.")))
    types = " + ".join(f"{segment.type_count:,}" for segment in index.segments)
    print(f"{tokens:,} tokens, {index.text_count:,} texts, {types} types in the segments")
    print(f"Bytes a token for the words: {(of_words - borders) / tokens:.2f}", end="")
    print(f"; with the borders of sentences and paragraphs: {of_words / tokens:.2f}")
    whole = megabytes(folder / "corpus/search"), megabytes(folder / "cwb/blogs")
    print("With lemmas and columns: {:.0f} MB; CWB, not compressed: {:.0f} MB".format(*whole))


def measure_commands(corpus: Path) -> None:
    """The heap is the anonymous memory, without the mapped files. It is read 100 times a second."""
    print("\n| Command | CPU (s) | Heap (MB) |\n|---|--:|--:|")
    for command in COMMANDS:
        name, *options = shlex.split(command)
        before, heap = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
        arguments = [FLUX, name, corpus, *options]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                heap = max([heap, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
                time.sleep(0.01)
        assert process.returncode == 0
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"| `{command}` | {seconds:.1f} | {heap / 1024:.0f} |", flush=True)


def measure(folder: Path, tokens: int, parts: list[str]) -> bool:
    if not (folder / "corpus").exists():
        generate(folder / "corpus", tokens)
    with open_snapshot(folder / "corpus") as snapshot, patch.object(attributes, "lemma", stem):
        start = time.process_time()
        if update_index(snapshot, lemmas_from=0):
            print(f"Indexing: {time.process_time() - start:.0f} s of CPU", flush=True)
    agree = True
    with open_index(folder / "corpus") as index:
        if not (folder / "cwb").exists():
            encode(index, folder / "cwb")
        print_sizes(index, folder)
        cwb = Cwb(folder / "cwb")
        if "queries" in parts:
            agree &= compare_queries(index, cwb, {query: {} for query in QUERIES})
        if "further" in parts:
            agree &= compare_queries(index, cwb, FURTHER_QUERIES)
        if "tables" in parts:
            compare_tables(index, cwb)
    if "commands" in parts:
        measure_commands(folder / "corpus")
    return agree


def main() -> None:
    parts = ["queries", "further", "tables", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=102_000_000)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        sys.exit(0 if measure(folder, arguments.tokens, arguments.only) else 1)


if __name__ == "__main__":
    main()
