import pytest

from flux.errors import UsageError
from flux.pipeline.recipe import read_recipe

SOURCES = 'sources = ["https://a.example/", "b.example", "blogs.txt"]\n'


def recipe(tmp_path, text):
    (tmp_path / "recipe.toml").write_text(text, encoding="utf-8-sig")
    return read_recipe(tmp_path / "recipe.toml")


def test_paths_count_from_the_recipe_and_urls_stay(tmp_path):
    read = recipe(tmp_path, SOURCES + 'from = ["live", "wayback"]\nrules = "theme.toml"')
    assert read.sources == ("https://a.example/", "b.example", str(tmp_path / "blogs.txt"))
    assert read.settings.origins == ("live", "wayback")
    assert read.settings.rules == (str(tmp_path / "theme.toml"),)


def test_an_export_takes_years_and_dates_with_or_without_quotes(tmp_path):
    export = '[[export]]\nformat = "csv"\noutput = "x"\nsince = 2014\nuntil = 2015-05-31'
    selection = recipe(tmp_path, SOURCES + export).exports[0]["selection"]
    assert (selection.since, selection.until) == ("2014", "2015-05-31")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (SOURCES + "min_wrods = 5", "no key 'min_wrods' here. Did you mean 'min_words'?"),
        (SOURCES + 'delay = "slow"', "delay must be a number, not 'slow'"),
        (SOURCES + "delay = -1", "delay must be 0 or more"),
        (SOURCES + "delay = nan", "delay must be a number"),
        (SOURCES + "sample = true", "sample must be a whole number"),
        (SOURCES + "lang = de", "line 2"),
        (SOURCES + '[[export]]\nformat = "conll"\noutput = "x"', "Did you mean 'conllu'?"),
        (SOURCES + '[[export]]\nformat = "vrt"', "needs a format and an output"),
        (SOURCES + '[[export]]\nfromat = "vrt"', "Did you mean 'format'?"),
        ('lang = "de"', "it has no sources"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, complaint):
    with pytest.raises(UsageError) as error:
        recipe(tmp_path, text)
    assert complaint in str(error.value)
    assert str(error.value).startswith(str(tmp_path / "recipe.toml"))
