import pytest
from lxml import etree

import flux
from flux.report.axes import period_number, time_ticks, value_ticks
from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.flux.export.corpora import corpus_of, post


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    uses = {"2010-03-01": 0, "2011-03-01": 2, "2012-03-01": 5, "2015-03-01": 8, None: 1}
    posts = [
        post(n, "neu " * times + "alt " * (10 - times), date=date, tags=(f"<b>{n}",))
        for n, (date, times) in enumerate(uses.items(), 1)
    ]
    return corpus_of(tmp_path_factory.mktemp("plot") / "corpus", posts)


def drawn(corpus, *queries, **options):
    counts = {query: flux.count_corpus(corpus, query, **options) for query in queries}
    return etree.fromstring(flux.plot_counts(counts))


def labels(svg):
    return {text.text: text for text in svg.iter("{*}text")}


def points(element):
    return [tuple(map(float, pair.split(","))) for pair in element.get("points").split()]


def test_the_line_and_the_band_can_be_read_off_the_axes(corpus):
    svg = drawn(corpus, "neu")
    zero, million = (float(labels(svg)[label].get("y")) - 4 for label in ("0", "1,000,000"))
    rows = flux.count_corpus(corpus, "neu")[:3]

    def expected(column):
        xs = [float(labels(svg)[str(row["year"])].get("x")) for row in rows]
        ys = [zero + (million - zero) * row[column] / 1e6 for row in rows]
        return [pytest.approx(point, abs=0.1) for point in zip(xs, ys, strict=True)]

    line, lone_year = svg.findall("{*}g/{*}polyline")  # nothing joins 2012 to 2015
    assert points(line) == expected("per_million")
    band = expected("per_million_low") + expected("per_million_high")[::-1]
    assert points(svg.find("{*}g/{*}polygon")) == band
    assert {x for x, _ in points(lone_year)} == {round(float(labels(svg)["2015"].get("x")), 1)}
    assert "Year (texts with no known year are left out)" in labels(svg)


def test_queries_differ_without_colour(corpus):
    svg = drawn(corpus, "neu", "alt", "nie", "neu alt", "ne*", "al*")
    lines = [group.find("{*}polyline") for group in svg.iter("{*}g")]
    assert len({line.get("stroke-dasharray") for line in lines}) == 6


@pytest.mark.parametrize("by", ["month", "day", "tag", "word"])
def test_text_stays_text(corpus, by):
    rows = flux.count_corpus(corpus, "neu", by=by)
    svg = etree.fromstring(flux.plot_counts({"</text><script>&\x00\uffff": rows}))
    assert "</text><script>&��" in labels(svg)
    assert ("<b>4" in labels(svg)) == (by == "tag")


def test_counts_that_make_no_plot(corpus):
    years, tags = (flux.count_corpus(corpus, "neu", by=by) for by in ("year", "tag"))
    for counts, message in [
        ({"a": []}, "no rows"),
        ({"a": years[-1:]}, "none of these texts has a year"),
        ({"a": years, "b": tags}, "by tag and by year"),
        (dict.fromkeys("abcdefg", years), "these are 7"),
    ]:
        with pytest.raises(flux.UsageError, match=message):
            flux.plot_counts(counts)


def test_ticks():
    assert [label for _, label in value_ticks(0.043)] == [f"0.0{n}" for n in range(6)]
    assert value_ticks(0)[-1][0] == 1
    months = time_ticks("month", period_number("2009-11"), period_number("2012-02"))
    assert months == [(period_number(f"{year}-01"), str(year)) for year in (2010, 2011, 2012)]
    assert time_ticks("day", *[period_number("2012-02-29")] * 2)[0][1] == "2012-02-29"


def test_the_command(corpus, run, tmp_path):
    done = run("count", corpus.path, "neu", "--also", "alt", "--plot", tmp_path / "a.svg")
    assert done.stdout.startswith("query\tyear\thits")
    assert "\nalt\t2012\t5\t10\t" in done.stdout
    assert {"neu", "alt"} <= labels(etree.parse(tmp_path / "a.svg")).keys()
    assert ".svg" in run("count", corpus.path, "neu", "--plot", tmp_path / "a.png", expect=2).stderr
    assert (
        "what to plot" in run("count", corpus.path, "--plot", tmp_path / "b.svg", expect=2).stderr
    )


def test_a_limit_takes_nothing_from_the_plot(corpus, run, tmp_path):
    done = run("count", corpus.path, "neu", "-n", 1, "--plot", tmp_path / "a.svg")
    assert len(done.stdout.splitlines()) == 2
    assert "2015" in labels(etree.parse(tmp_path / "a.svg"))


def test_a_thin_year_is_marked_and_sets_no_axis(tmp_path):
    texts = {2010: "neu", 2011: "neu " + "alt " * 999, 2012: "neu neu " + "alt " * 998}
    corpus = corpus_of(tmp_path, [post(year, text, date=str(year)) for year, text in texts.items()])
    svg = drawn(corpus, "neu")
    assert max(int(n.replace(",", "")) for n in labels(svg) if "," in n and n[0].isdigit()) < 5000
    assert len(points(svg.find("{*}g/{*}polyline"))) == 2
    assert any(note.startswith("Hollow") and "Arrow" in note for note in labels(svg))


def test_a_cross_table_has_a_line_for_each_value(corpus):
    rows = flux.count_corpus(corpus, '"neu|alt"', cql=True, by=["word", "year"])
    svg = etree.fromstring(flux.plot_counts({"q": rows}, link=lambda _, values: str(values)))
    assert {"q: alt", "q: neu", "2015"} <= labels(svg).keys()
    assert "('neu', 2012)" in [anchor.get("href") for anchor in svg.iter("{*}a")]
