"""With --lang, a blog in another language is left after a sample."""

from datetime import datetime, timedelta

import pytest

from flux import update_corpus
from tests.flux.pipeline.builds import build, only_blog, targets
from tests.lab.content import Post
from tests.lab.wordpress import Guise
from tests.made_up.hosts import TEXTS

FRENCH = "Le brouillard couvrait la rivière ce matin, et personne ne se promenait encore au bord."


@pytest.fixture(scope="module")
def site(lab):
    """Twelve years of a post a month. The first is French, and all of 2011 are German."""
    days = [datetime(2006, 1, 5) + timedelta(days=30.4 * n) for n in range(144)]
    texts = [FRENCH, *(TEXTS["de" if day.year == 2011 else "en"] for day in days[1:])]
    return lab.site(
        [
            Post(f"No. {n}", text, f"{day:%Y-%m-%d} 10:00:00")
            for n, (day, text) in enumerate(zip(days, texts, strict=True))
        ]
    )


def build_in(language, blog, folder, **settings):
    filters = {"keep_all": False, "min_words": 0, "keep_duplicates": True, "keep_template": True}
    return build(blog.url, folder, lang=[language], **filters, **settings)


@pytest.mark.parametrize("guise", [Guise(), Guise(permalinks=""), Guise(closed=["feed"])])
def test_a_blog_is_left_unless_one_of_its_years_is_in_the_language(site, guise, tmp_path):
    with site.serve(guise) as blog:
        census = build_in("it", blog, tmp_path / "it")
        assert len(targets(blog)) <= 20
        assert (census.blogs, census.completeness) == ({"other_language": 1}, {})
        assert only_blog(tmp_path / "it").detail.endswith("in de, en, fr")
        if not guise.closed and guise.permalinks:
            assert build_in("de", blog, tmp_path / "de").kept == 12


def test_a_left_blog_costs_little_until_it_is_wanted(site, tmp_path):
    with site.serve(Guise()) as blog:
        build_in("it", blog, tmp_path)
        before = len(targets(blog))
        build_in("it", blog, tmp_path, retry=True)
        assert update_corpus(tmp_path).blogs == {"other_language": 1}
        assert len(targets(blog)) - before <= 5
        assert build_in("es", blog, tmp_path).blogs == {"other_language": 1}
        assert build_in("es", blog, tmp_path, all_blogs=True).dropped == {"language": 144}


def test_a_blog_that_cannot_be_sampled_is_downloaded(site, tmp_path):
    with site.serve(Guise(closed=["feed", "sitemap"])) as blog:
        assert build_in("fr", blog, tmp_path).kept == 1
