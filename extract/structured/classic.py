"""The classes of classic microformats, and the microformats2 classes that they stand for."""


def _classes(text: str) -> dict[str, tuple[str, ...]]:
    """`p-note` is class `note`; `fn=p-name` renames; `+h-card` makes the value an item."""
    classes = {}
    for word in text.split():
        name, _, meaning = word.rpartition("=")
        meanings = tuple(meaning.split("+"))
        classes[name or meanings[0].partition("-")[2]] = meanings
    return classes


_ADDRESS = """p-post-office-box p-extended-address p-street-address p-locality p-region
    p-postal-code p-country-name"""
_REVIEW = """summary=p-name p-item+h-item reviewer=p-author+h-card dtreviewed=dt-reviewed p-rating
    p-best p-worst p-description"""

ROOTS = {
    "adr": "h-adr", "geo": "h-geo", "vcard": "h-card", "vevent": "h-event", "hentry": "h-entry",
    "hfeed": "h-feed", "hproduct": "h-product", "hrecipe": "h-recipe", "hresume": "h-resume",
    "hreview": "h-review", "hreview-aggregate": "h-review-aggregate",
}  # fmt: skip

PROPERTIES = {
    "h-adr": _classes(_ADDRESS),
    "h-geo": _classes("p-latitude p-longitude"),
    "h-card": _classes(f"""
        fn=p-name p-honorific-prefix p-given-name p-additional-name p-family-name
        p-honorific-suffix p-nickname u-email u-logo u-photo u-url u-uid p-category p-adr+h-adr
        {_ADDRESS} p-label p-geo+h-geo p-latitude p-longitude p-tel p-note dt-bday u-key p-org
        p-organization-name p-organization-unit title=p-job-title p-role p-tz dt-rev
    """),
    "h-event": _classes("""
        summary=p-name dtstart=dt-start dtend=dt-end dt-duration p-description u-url p-category
        p-location geo=p-location+h-geo p-attendee p-contact p-organizer
    """),
    "h-entry": _classes("""
        entry-title=p-name entry-summary=p-summary entry-content=e-content dt-published dt-updated
        p-author+h-card p-category p-geo+h-geo
    """),
    "h-feed": _classes("""
        site-title=p-name title=p-name site-description=p-summary description=p-summary p-category
    """),
    "h-product": _classes("""
        fn=p-name u-photo p-brand p-category p-description u-identifier u-url p-review+h-review
        p-price
    """),
    "h-recipe": _classes("""
        fn=p-name p-ingredient p-yield e-instructions dt-duration u-photo p-summary p-author+h-card
        p-nutrition p-category
    """),
    "h-resume": _classes("""
        p-summary p-contact+h-card p-education+h-event p-experience+h-event p-skill
        p-affiliation+h-card
    """),
    "h-review": _classes(_REVIEW),
    "h-review-aggregate": _classes(f"{_REVIEW} p-count p-votes p-average"),
    "h-item": _classes("fn=p-name u-photo u-url"),
}

# The items in which `rel="tag"` is a category and `rel="bookmark"` the URL.
TAGGED = frozenset(("h-entry", "h-feed", "h-recipe", "h-review"))
BOOKMARKED = frozenset(("h-entry", "h-review"))
