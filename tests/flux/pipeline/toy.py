"""A blog of static answers, for the misbehaviour that WordPress cannot be made to show."""

import json

from tests.servers import page

GENERATOR = '<meta name="generator" content="WordPress 6.4">'
JSON = {"Content-Type": "application/json"}


def home(*slugs, head="", more=""):
    entries = "".join(
        f'<article class="post type-post hentry"><h2 class="entry-title">'
        f'<a href="/{slug}/">{slug}</a></h2></article>'
        for slug in slugs
    )
    return (
        f'<html><head>{GENERATOR}{head}</head><body class="home blog">{entries}{more}</body></html>'
    )


def post(number, *, head="", more="", title=None, part=None):
    classes = f"single single-post postid-{number}" + (f" single-paged-{part}" if part else "")
    return (
        f'<html><head>{GENERATOR}{head}</head><body class="{classes}">'
        f'<article id="post-{number}" class="post type-post hentry">'
        f'<h1 class="entry-title">{title or f"Post {number}"}</h1>'
        '<time class="entry-date published" datetime="2014-05-03T10:00:00+02:00">May 3</time>'
        f'<div class="entry-content"><p>This is the text of post {number}.</p>{more}</div>'
        "</article></body></html>"
    )


def blog(count=2, **answers):
    """Routes for a blog whose posts are /a/, /b/ and so on. `answers` replace some of them."""
    slugs = "abcdefghijklmnopqrstuvwxyz"[:count]
    routes = {f"/{slug}/": page(post(number)) for number, slug in enumerate(slugs, 1)}
    routes["/?s=nextpage"] = page(home().replace("home blog", "search search-no-results"))
    return routes | {"/": page(home(*slugs))} | {f"/{slug}/": a for slug, a in answers.items()}


def sitemap(base, **lastmods):
    entries = "".join(
        f"<url><loc>{base}{slug}/</loc><lastmod>{time}</lastmod></url>"
        for slug, time in lastmods.items()
    )
    return page(f"<urlset>{entries}</urlset>", headers={"Content-Type": "text/xml"})


def api_posts(base, *numbers):
    items = [
        {
            "id": number,
            "link": f"{base}post-{number}/",
            "author": 0,
            "date": "2014-05-03T10:00:00",
            "title": {"rendered": f"Post {number}"},
            "content": {"rendered": f"<p>From the API, number {number}.</p>"},
        }
        for number in numbers
    ]
    return page(json.dumps(items), headers=JSON | {"X-WP-Total": len(items), "X-WP-TotalPages": 1})
