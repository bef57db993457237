"""The page of one word, which is the way into a corpus."""

from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from flux.search.hits import Hit
from flux.search.questions import Question, WordQuestion
from flux.study.word_page import page_values, render_word
from flux.study.word_profile import word_profile
from flux.web.asking import about, asking, question_page
from flux.web.attachments import attachment
from flux.web.notices import Remedy
from flux.web.page_request import PageRequest
from flux.web.search_box import is_pattern


def word(request: PageRequest) -> Response:
    """A pattern or a prefix is no word, so it gets its concordance."""
    typed = request.get("q")
    if is_pattern(typed) or typed.endswith("*"):
        return RedirectResponse(request.link("/search", cql="auto", also=None), 303)
    with asking(request) as (index, found):
        if typed:
            question = WordQuestion.from_form(request.values)
            prefixed = request.link("/search", q=f"{typed}*", also=None)
            request.remedy = Remedy("Search for what begins like this", prefixed)
            profile = word_profile(index, question, request.progress)
            if request.get("format") == "html":
                markup = render_word(profile).encode()
                return attachment("word.html", "text/html", lambda file: file.write(markup))
            found["entry"] = page_values(profile, Question.address, _address_of)
            found |= about(request, question, "-o", "word.html")
    return question_page(request, "word-page.html", WordQuestion, found)


def _address_of(hit: Hit) -> str:
    place = urlencode({"text": hit.id, "start": hit.start, "end": hit.end})
    return f"/post/{hit.post}?{place}#hit"
