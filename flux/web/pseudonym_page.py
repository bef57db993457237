"""Reviewing what pseudonyms replace, and listing the words to keep and to hide."""

from collections import Counter

from starlette.responses import Response

from flux.web.page_request import PAGE, PageRequest
from flux.web.pseudonym_review import (
    TREATMENTS,
    listed_words,
    read_review,
    save_word_lists,
    word_lists,
)
from flux.web.runs import RunStatus, shown_run, start_run


def review(request: PageRequest) -> Response:
    shown, stored = shown_run(request.folder, "pseudonyms"), read_review(request.folder)
    all_rows = stored["rows"] if stored else []
    rows = [row for row in all_rows if request.get("rule") in ("", row["rule"])]
    options = ["--pseudonymise", "--replacements", "review.csv", "-o", "corpus.jsonl"]
    for name, path in word_lists(request.folder).items():
        options += [f"--{name.replace('_', '-')}", str(path)]
    return request.page(
        "pseudonyms.html",
        **shown,
        review=stored,
        rules=Counter(row["rule"] for row in all_rows).most_common(),
        rows=rows[request.offset : request.offset + PAGE],
        total=len(rows),
        lists={treatment: listed_words(request.folder, treatment) for treatment in TREATMENTS},
        command=request.command("export", options=options),
    )


def save(request: PageRequest) -> Response:
    """Applies what was changed in the form's lists, and with `look` finds the names again."""
    with request.attempt():
        lists = {}
        for treatment in TREATMENTS:
            stored, sent = listed_words(request.folder, treatment), request.lines(treatment)
            was = request.lines(f"was.{treatment}")
            staying = [word for word in stored if word in sent or word not in was]
            lists[treatment] = staying + [word for word in sent if word not in was + staying]
        save_word_lists(request.folder, lists)
        if request.flag("look"):
            start_run(request.folder, RunStatus(page="pseudonyms"))
            return request.done(None, "/pseudonyms")
        return request.done("The lists are saved. Pseudonymised exports use them.", "/pseudonyms")
    return review(request)
