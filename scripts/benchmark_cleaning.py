"""Measure the cleaning steps: python -m scripts.benchmark_cleaning [PART...] [--posts N...]."""

import argparse
import re
import resource
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

from extract.markup.document import Document
from extract.model import paragraphs
from extract.page import extract_document
from extract.rules import load_rules
from flux import Corpus
from flux.clean.verdicts import select
from flux.engine import Engine
from flux.posts.learn.body import learn_rules
from flux.settings import Settings
from flux.store.posts import PostStore
from flux.text.language import with_languages
from flux.text.words import count_words, tokens
from tests.flux.clean.blogs import clean_blog
from tests.flux.clean.made_up import edited, marked_examples, post, prose
from tests.flux.clean.real_texts import gold, gold_texts, plant
from tests.flux.corpus.stored import replace_blog


def duplicates(options):
    texts = gold_texts()
    print(f"{len(texts)} texts, as many copies and as many decoys")
    for similarity in options.similarity:
        for share in (0, 0.02, 0.05):
            recall, precision = plant(texts, share, similarity)
            print(f"{similarity=} edited={share:.0%} {recall=:.3f} {precision=:.3f}")


def languages(_):
    from py3langid import classify

    posts = [found for _, found in gold()]
    classify("load"), with_languages(post("load"))
    start = time.process_time()
    ours = [with_languages(each) for each in posts]
    middle = time.process_time()
    whole = [[classify(item.text)[0] for item in (each, *each.comments)] for each in posts]
    end = time.process_time()
    cost, peer = (1000 * span / len(posts) for span in (middle - start, end - middle))
    print(f"{cost:.2f} ms a page; py3langid on whole texts {peer:.2f} ms")
    pairs = [(p, labels[0]) for p, labels in zip(ours, whole, strict=True) if len(p.text) >= 150]
    print(f"as on the whole text: {sum(p.language == b for p, b in pairs)} of {len(pairs)}")
    declared = [p.language == p.declared_language for p, _ in pairs if p.declared_language]
    print(f"as declared: {sum(declared)} of {len(declared)}")
    inherited = [comment.language_inherited for each in ours for comment in each.comments]
    print(f"comments that inherit: {sum(inherited)} of {len(inherited)}")


def marks(_):
    def marks_of(found):
        return next(clean_blog(lambda: iter([replace(found, drop=None)]), Settings())).marks

    pages = [found for name in ("wordpress", "other") for _, found in gold(name) if found.body]
    marked = [(found.url, dict(marks_of(found))) for found in pages if marks_of(found)]
    print(f"{len(marked)} of {len(pages)} gold pages marked", *marked, sep="\n  ")
    outcomes = Counter((e.get("mark", "none"), *marks_of(p)) for p, e in marked_examples())
    for (label, *given), count in sorted(outcomes.items()):
        print(f"model-labelled {label}, marked {' '.join(given) or 'none'}: {count}")


def f1(found, wanted):
    found, wanted = Counter(tokens(found)), Counter(tokens(wanted))
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


def disguised(markup):
    """The page in a theme that no rule knows: every name reversed, and no telling tags."""

    def reverse(match):
        return b'%s"%s"' % (match[1], b" ".join(b"x" + name[::-1] for name in match[3].split()))

    markup = re.sub(rb"""(\s(?:class|id|itemprop|role)=)(["'])([^"'<>]*)\2""", reverse, markup)
    return re.sub(rb"<(/?)(?:article|main)\b", rb"<\1div", markup)


def wrappers(_):
    """Learn from all other pages of a site, and test on the one held out."""
    sites = defaultdict(list)
    for page, found in gold():
        if not found.drop and count_words(found.text) >= 50:
            document = Document(disguised(page.body), page.content_type)
            sites[urlsplit(page.url).hostname].append((document, page.url, found.body))
    scores = []
    for pages in (pages for pages in sites.values() if len(pages) > 1):
        for held_out in pages:
            learnt = learn_rules([page for page in pages if page is not held_out][:5])
            document, url, body = held_out
            tried = (load_rules(), load_rules([learnt] if learnt else []))
            truth = "\n".join(paragraphs(body))
            scores.append([f1(extract_document(document, url, rules=r).text, truth) for r in tried])
    before, after = map(mean, zip(*scores, strict=True))
    better, worse = (sum(sign * (b - a) > 0.02 for a, b in scores) for sign in (1, -1))
    print(f"{len(scores)} pages: F1 {before:.3f} to {after:.3f}; {better=} {worse=}")


def fill(folder, size):
    """Posts of 100 words: a tenth are near copies of one post, a tenth copies of another each."""

    def text(n):
        seed = {0: "viral", 1: n + 1}.get(n % 10, n)
        return prose(seed, 100) if seed == n else edited(prose(seed, 100), 0.01, n)

    corpus = Corpus.create(folder, Settings())
    for first in range(0, size, 500):
        blog = f"https://b{first}.example/"
        posts = (post(text(n), id=f"{n:016x}"[::-1], blog=blog) for n in range(first, first + 500))
        with PostStore(corpus.posts_path(corpus.shard_of(blog)), write=True) as shard:
            replace_blog(shard, blog, posts)


def select_twice(folder):
    corpus, spans = Corpus(folder), []
    with Engine() as engine:
        for _ in range(2):
            start = time.process_time()
            select(corpus, engine)
            spans.append(time.process_time() - start)
    return *spans, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def scale(options):
    for size in options.posts:
        fresh = ProcessPoolExecutor(1, get_context("forkserver"))  # so that the peak is its own
        with tempfile.TemporaryDirectory() as folder, fresh:
            fill(Path(folder), size)
            first, again, peak = fresh.submit(select_twice, folder).result()
        print(f"{size} posts: {size / first:.0f}/s, again {size / again:.0f}/s, {peak:.0f} MB")


def main():
    parts = {part.__name__: part for part in (scale, duplicates, languages, marks, wrappers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--posts", nargs="+", type=int, default=[3_000, 30_000, 300_000])
    parser.add_argument("--similarity", nargs="+", type=float, default=[Settings().similarity])
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or parts:
        print(f"# {name}")
        parts[name](options)


if __name__ == "__main__":
    main()
