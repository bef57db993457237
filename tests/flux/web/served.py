"""A server on a corpus, and a small corpus with the text that is hardest to show."""

import csv
import io
import time
from contextlib import contextmanager

import httpx
from lxml import html

from extract.model import Comment, Drop, Node, Post, Provenance
from flux import Corpus
from flux.report.report_files import write_report
from flux.settings import Settings
from flux.web.runs import is_at_work
from flux.web.server import serving
from tests.flux.corpus.stored import published, put

HOSTILE = """=1+1 <script>document.title='run'</script><img src=x onerror="alert(1)"> {{ 7*7 }}"""
HEBREW = "בבוקר הלכנו אל הנהר וראינו ספינה גדולה, ואחר כך שתינו קפה ליד הגשר הישן."


class Visitor(httpx.Client):
    """Has opened the printed address."""

    def __init__(self, address, folder=None):
        self.folder = folder
        self.address, self.origin = address, address.partition("/?")[0]
        super().__init__(base_url=self.origin, trust_env=False, timeout=120, follow_redirects=True)
        self.get(address)

    def page(self, path, status=200, **values):
        return parsed(self.get(path, params=values or None), status)

    def submit(self, path, status=200, files=None, **values):
        return parsed(self.post(path, data=values, files=files), status)

    def run(self, path, files=None, **values):
        """Start a run, and give its page once it has ended."""
        answer = self.post(path, data=values, files=files)
        parsed(answer, 200)
        deadline = time.monotonic() + 240
        while is_at_work(self.folder):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return self.page(answer.url.path)

    def table(self, path):
        answer = self.get(path + ("&" if "?" in path else "?") + "format=csv")
        assert answer.headers["content-type"].startswith("text/csv"), answer.text
        return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def parsed(answer, status):
    assert answer.status_code == status, answer.text
    return html.fromstring(answer.text)


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def sent(page, path):
    """What a form would send. Of two fields with one name, the first counts."""
    [form] = page.xpath(path)
    return dict(reversed(form.form_values()))


def alert(page):
    [message] = texts(page, "//*[@role='alert']")
    return message


@contextmanager
def visiting(folder):
    with serving(folder, 0) as address:
        visitor = Visitor(address, folder)
        yield visitor
        visitor.close()


def p(*children):
    return Node("p", children)


def post(identifier, blog, *body, **fields):
    base = f"https://{blog}.example/"
    fields = {"date": "2015-03-01", "language": "en", "title": identifier} | fields
    return Post(id=identifier, url=base + identifier, blog=base, body=body, **fields)


def odd_corpus(folder):
    thread = (
        Comment(id=1, author=HOSTILE, date="2016-01-01", body=(p("first needle"),)),
        Comment(id=2, author="Second", body=(p("second"),)),
        Comment(id=3, parent=1, author="Third", body=(p("third, a needle"),)),
    )
    nested = (
        p("A needle, ", Node("b", ("one nee",)), "dle", Node("br"), "and ", Node("gap"), " more."),
        Node("quote", (p("e\u0301 😀 needle"),)),
        Node("list", (Node("item", (p("needle"),)),)),
        Node("table", (Node("row", (Node("cell"), Node("cell", (p('a "needle" (x)'),)))),)),
    )
    outside = Provenance(file="../outside.warc.gz", offset=0, time="2020-01-01Z", route="html")
    posts = [
        post("nested", "odd", *nested, title="The needle", comments=thread, provenance=outside),
        post("hostile", "odd", p(HOSTILE), title=HOSTILE, author=HOSTILE, tags=(HOSTILE,),
             blog_title=HOSTILE, doubts=("author",)),
        post("cast", "odd", p(HOSTILE), title=HOSTILE, drop=Drop.NOT_FOUND, drop_detail=HOSTILE),
        post("hebrew", "nahar", p(HEBREW), Node("quote", (p(HEBREW),)), title="בוקר ליד הנהר",
             language="he", author="נועה", doubts=("date",), tags=("נהר", "בוקר"),
             comments=(Comment(id=1, author="דן", language="he", body=(p("איפה הנהר הזה?"),)),)),
        *(post(f"n{n}", f"b{n % 3}", p(f"hay number {n}"), date=f"{2010 + n % 4}-05-01")
          for n in range(120)),
    ]  # fmt: skip
    write_report(published(put(Corpus.create(folder, Settings(name=HOSTILE)), posts)))
    return folder
