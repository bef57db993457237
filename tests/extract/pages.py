"""Small pages in the markup of a classic theme, to vary one thing at a time."""

from extract.markup.document import Document
from extract.page import extract_document

URL = "https://river.example/2014/05/a-walk/"
ENGLISH = "We walked along the river this morning and talked about the garden and last winter."
DATE = '<time class="entry-date published" datetime="2014-05-03T10:00:00+02:00">May 3, 2014</time>'
BYLINE = '<span class="author vcard"><a class="url fn n" href="/author/anna/">Anna Berg</a></span>'
TERMS = (
    '<a href="/category/travel/" rel="category tag">Travel</a> '
    '<a href="/tag/river/" rel="tag">river</a>'
)
PROSE = "".join(f"<p>Paragraph {n}. {ENGLISH} {ENGLISH}</p>" for n in range(8))


def comment(n, replies="", classes="comment"):
    return (
        f'<li id="comment-{n}" class="{classes}"><article class="comment-body">'
        '<footer class="comment-meta"><div class="comment-author vcard">'
        f'<b class="fn">Reader {n}</b> <span class="says">says:</span></div>'
        '<time datetime="2015-06-07T08:00:00+00:00">June 7, 2015</time></footer>'
        f'<div class="comment-content"><p>REMARK {n}: I tried this.</p><p>It worked.</p></div>'
        f'<div class="reply"><a href="?replytocom={n}">Reply</a></div></article>'
        + (replies and f'<ol class="children">{replies}</ol>')
        + "</li>"
    )


def page(
    extra="",
    *,
    text=ENGLISH,
    head='<meta charset="utf-8">',
    title="A walk",
    title_tag="A walk &#8211; River Notes",
    meta=DATE + BYLINE,
    terms=TERMS,
    classes="single single-post postid-7",
    post_classes="",
    comments=None,
    after="",
    lang="en-US",
):
    comments = "".join(map(comment, (1, 2, 3))) if comments is None else comments
    return (
        f'<!DOCTYPE html><html lang="{lang}"><head>{head}<title>{title_tag}</title></head>'
        f'<body class="{classes}"><header><p class="site-title"><a href="/">River Notes</a></p>'
        f'</header><main><article id="post-7" class="post-7 post hentry {post_classes}">'
        f'<h1 class="entry-title">{title}</h1><div class="entry-meta">{meta}</div>'
        f'<div class="entry-content"><p>FIRST. {text}</p>{extra}<p>LAST.</p></div>'
        f'<footer class="entry-footer">{terms}</footer></article>'
        f'<div id="comments"><ol class="comment-list">{comments}</ol></div></main>{after}'
        "<footer>Powered by WordPress</footer></body></html>"
    )


def bare(body, head="<title>A walk</title>", classes=""):
    """A page of a theme that no rule knows."""
    return f'<html><head>{head}</head><body class="{classes}">{body}</body></html>'


def read(markup, url=URL, **options):
    return extract_page(markup if isinstance(markup, bytes) else markup.encode(), url, **options)


def extract_page(content, url, *, content_type="", **options):
    """The post in the bytes of a page."""
    return extract_document(Document(content, content_type), url, **options)
