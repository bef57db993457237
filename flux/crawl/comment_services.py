"""Services that keep a blog's comments elsewhere, and show them by a script."""

import re

from flux.crawl.visit import Visit
from flux.responses.capture import Capture

# What their plugins and snippets put into a page. Inside a post's text it would be escaped.
_SERVICES = {
    "Disqus": rb"""id=["']?disqus_(?:thread|count-js)|\.disqus\.com/(?:embed|count)\.js["']""",
    "IntenseDebate": rb"""src=["'][^"'<>]{0,40}intensedebate\.com/js/""",
    "Facebook": rb"""<fb:comments|<div class=["']fb-comments[ "']""",
    "Hyvor Talk": rb"<hyvor-talk-comment",
    "GitHub": rb"""src=["']https://(?:giscus\.app|utteranc\.es)/client\.js""",
}
_NAMES = (b"disqus", b"intensedebate", b"fb:comm", b"fb-comm", b"hyvor", b"giscus", b"utteranc.")


def doubt_comments_if_elsewhere(visit: Visit, page: Capture) -> None:
    """Nothing states how many comments such a blog has, so it cannot be called complete."""
    if not any(name in page.body for name in _NAMES):  # far quicker than the patterns
        return
    for service, pattern in _SERVICES.items():
        if re.search(pattern, page.body):
            visit.set_doubt(
                "comment service", f"its comments are kept by {service}, where flux does not look"
            )
