from datetime import date

import pytest
from babel.dates import format_date

from extract.dates import read_date


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2014-05-03T10:00:00.123+0200", None, "2014-05-03T10:00:00+02:00"),
        ("2014-05-03 10:00:00", None, "2014-05-03T10:00:00"),
        ("2014-05-03T10:00Z", None, "2014-05-03T10:00+00:00"),
        ("Posted on Saturday, May 3rd, 2014 at 12:05 am", "en", "2014-05-03T00:05"),
        ("3. Mrz. 2014 um 15:05 Uhr", "de-DE", "2014-03-03T15:05"),
        ("3. Jänner 2014", "de", "2014-01-03"),
        ("1er février 2014", "en-US", "2014-02-01"),
        ("3 мая 2014 г.", "ru", "2014-05-03"),
        ("Май 3, 2014", "ru-RU", "2014-05-03"),
        ("3 listopada 2014", "pl", "2014-11-03"),
        ("3. listopada 2014.", "hr", "2014-10-03"),
        ("5月 3, 2014", "ja", "2014-05-03"),
        ("2014年5月3日 午後 3:00", "ja", "2014-05-03"),
        ("03.05.2014", "en-US", "2014-05-03"),
        ("03/05/2014", "en-GB", "2014-05-03"),
        ("05/23/2014", "en-US", "2014-05-23"),
        ("03/05/2014", "en-US", None),
        ("31. Februar 2014", "de", None),
        ("0000-00-00 00:00:00", None, None),
        ("May 3", "en", None),
        ("Copyright 2019", "en", None),
        ("5", "no such language", None),
    ],
)
def test_dates(text, language, expected):
    assert read_date(text, language) == expected


@pytest.mark.parametrize(
    "language",
    [
        "ar", "bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "he", "hi", "hr",
        "hu", "id", "it", "ja", "ko", "lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl",
        "sr", "sv", "tr", "uk", "vi", "zh",
    ],
)  # fmt: skip
def test_the_long_form_of_every_month(language):
    days = [date(2014, month, 2 * month) for month in range(1, 13)]
    written = [format_date(day, "long", locale=language) for day in days]
    assert [read_date(text, language) for text in written] == list(map(str, days))
