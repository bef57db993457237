"""Precision, recall and cost of pseudonyms on real comments.

python -m scripts.benchmark_pseudonyms [--errors] [--blogs CORPUS]
"""

import argparse
import io
import time
from collections import Counter

from flux.export.formats import export_corpus
from tests.flux.export.real_comments import judge_blogs, judge_gold, precision_and_recall, threads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="list the errors on the gold pages")
    parser.add_argument("--blogs", metavar="CORPUS", help="a corpus built from ../shared/blogs")
    options = parser.parse_args()
    if options.blogs:
        show_cost(options.blogs)
        show("whole blogs", judge_blogs(options.blogs))
        return
    posts = threads()
    show("all pages", judge_gold(posts, on_error=print if options.errors else lambda *error: None))
    show("each page alone", judge_gold(posts, alone=True))


def show(corpus, samples):
    if len(samples) > 1:
        samples = {**samples, "all": sum(samples.values(), Counter())}
    for name, counts in samples.items():
        scores = "precision {:.3f}, recall {:.3f}".format(*precision_and_recall(counts))
        print(f"{corpus}, {name}: {scores}; {dict(counts)}")


def show_cost(corpus):
    """Without the start of Python. Nothing about names is in memory before the one run."""
    seconds = []
    for pseudonymise in (False, False, True):  # the first run loads the modules and files
        start = time.process_time()
        export_corpus(corpus, "jsonl", io.StringIO(), pseudonymise=pseudonymise)
        seconds.append(time.process_time() - start)
    _, plain, hidden = seconds
    print(f"CPU seconds: plain {plain:.2f}, pseudonymised {hidden:.2f}, ratio {hidden / plain:.1f}")


if __name__ == "__main__":
    main()
