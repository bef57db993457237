"""What all pages share: the steps, the notices, and how an address is shown."""

import pytest

from flux.web.addresses import readable_address
from flux.web.notices import notice
from tests.flux.web.served import texts


@pytest.mark.parametrize(
    ("path", "current"),
    [
        ("/", ["Start", "Overview"]),
        ("/posts", ["Curate", "Posts"]),
        ("/posts?show=dropped&reason=short", ["Curate", "Dropped"]),
        ("/post/cast?show=dropped", ["Curate", "Dropped"]),
    ],
)
def test_a_page_marks_its_step(odd, path, current):
    assert texts(odd.page(path), "//body/*[not(self::main)]//a[@aria-current]") == current


@pytest.mark.parametrize(
    ("message", "text", "remedy"),
    [
        ("For patterns add --cql, as in: --cql '\"a\"'",
         'A pattern begins with " or [, as in: "a"', None),
        ("Tell whom to ask: add --contact.",
         "Tell whom to ask: add “Your e-mail, which blogs see”.",
         "/build?setting=contact#setting-contact"),
        ("c is damaged: it is cut. Run flux check 'my c' --repair",
         "c is damaged: it is cut. A repair can mend this.", "/check"),
        ("http://xn--mller-kva.example/ fails.", "http://müller.example/ fails.", None),
        ("No hit for --so-called.\n  --cql\n  ^", "No hit for --so-called.\n  --cql\n  ^", None),
    ],
)  # fmt: skip
def test_a_message_names_controls_and_leads_to_its_remedy(message, text, remedy):
    shown = notice("error", message)
    assert (shown.text, shown.remedy and shown.remedy.address) == (text, remedy)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://www.xn--mller-kva.example/gr%C3%BCn/", "müller.example/grün"),
        ("http://xn--a.example:81/%FF", "xn--a.example:81/%FF"),
        ("http://a.example/%E2%80%AEb", "a.example/%E2%80%AEb"),
    ],
)
def test_an_address_is_shown_in_its_own_letters(url, shown):
    assert readable_address(url) == shown
