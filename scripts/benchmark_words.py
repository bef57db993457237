"""Score tokens, sentences and lemmas against treebanks, beside spaCy's rules with simplemma.

    python -m scripts.benchmark_words

The treebanks and their scorer lie in ../shared/words.
"""

from collections import Counter
from functools import partial
from runpy import run_path
from statistics import mean

import simplemma
import spacy

from flux.text.lemmas import lemma
from flux.text.tokens import sentences
from tests.support import shared

MEASURES = ("words", "sentences", "lemmas")


def by_flux(language, paragraph):
    found = sentences(paragraph, language)
    return [[(word, lemma(word, language)) for word, _ in sentence] for sentence in found]


def by_spacy(language, rules, paragraph):
    return [
        [(token.text, simplemma.lemmatize(token.text, language)) for token in sentence]
        for sentence in rules(paragraph).sents
    ]


def print_row(name, scores):
    print(f"| {name} |", *(f"{score:.3f} |" for score in scores), flush=True)


def main():
    scorer = run_path(str(shared("words/score.py")))
    print("| Treebank |", *(f"{name} | spaCy |" for name in MEASURES))
    rows = []
    for path in sorted(shared("words").glob("*.conllu.gz")):
        language = path.name[:2]
        rules = spacy.blank(language)
        rules.add_pipe("sentencizer")
        posts, wanted = zip(*scorer["posts_of"](path), strict=True)
        scores = []
        for tool in (partial(by_flux, language), partial(by_spacy, language, rules)):
            found = [[each for paragraph in post for each in tool(paragraph)] for post in posts]
            scores.append(scorer["compare"](found, wanted, Counter()))
        rows.append([score[name] for name in MEASURES for score in scores])
        print_row(path.name.partition(".")[0], rows[-1])
    print_row("Mean", map(mean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
