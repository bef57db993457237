"""Whether stored posts were extracted by the code that is installed now."""

from flux.editions import edition

# All that lies between a WARC record and a post. A test holds these to what extraction imports.
PACKAGES = (
    "detect", "extract", "flux.clean", "flux.posts", "flux.responses", "flux.store", "flux.text",
    "flux.warc",
)  # fmt: skip
LIBRARIES = (
    "babel", "courlan", "fastwarc", "frostwork", "icu4py", "idna", "lxml", "numpy", "protego",
    "py3langid", "regex", "trafilatura", "warcio", "w3lib",
)  # fmt: skip


def fingerprint(*choices: str) -> str:
    """Changes with the user's `choices`, and with any upgrade that could extract otherwise."""
    return edition(PACKAGES, LIBRARIES, choices)
