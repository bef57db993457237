"""Posts as TEI documents. Any post gives a valid one, and equal posts give equal bytes.

Markup is written as strings, each value through `tei.values`: that decides every byte of white
space, which a serialiser's indentation would add inside mixed content.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from extract.comment_keys import comment_labels
from extract.model import Comment, Post, parent_positions
from tei.header import blog_header, post_header
from tei.markup import body_lines
from tei.values import attribute, escape, language_tag, when

NAMESPACE = "http://www.tei-c.org/ns/1.0"
CORPUS_END = b"</teiCorpus>\n"

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DOCUMENT_ID = re.compile(r"d[0-9a-zA-Z_-]*")  # no id inside a document starts with d
_INDENT = " " * 12


def to_tei(post: Post, *, publisher: str) -> bytes:
    """The file for one post. `publisher` is the name of the corpus."""
    return (_DECLARATION + tei_element(post, publisher=publisher)).encode()


def to_tei_corpus(
    posts: Iterable[Post], *, publisher: str, title: str | None = None
) -> Iterator[bytes]:
    """One `teiCorpus` for the posts, piece by piece; nothing if there are none.

    Without a `title`, its header describes the blog of the first post.
    """
    rest = iter(posts)
    if (first := next(rest, None)) is None:
        return
    header = blog_header(first if title is None else Post(blog_title=title), publisher)
    yield corpus_start(header)
    for number, post in enumerate(chain([first], rest), 1):
        yield corpus_member(post, number, publisher=publisher)
    yield CORPUS_END


def corpus_start(header: str) -> bytes:
    return f'{_DECLARATION}<teiCorpus xmlns="{NAMESPACE}">\n{header}'.encode()


def corpus_member(post: Post, number: int, *, publisher: str) -> bytes:
    """A post in a `teiCorpus`, with ids that no other post there has."""
    prefix = f"{_document_id(post) or f't{number}'}."
    return tei_element(post, publisher=publisher, id_prefix=prefix).encode()


def tei_element(post: Post, *, publisher: str, id_prefix: str = "") -> str:
    """The `TEI` element. Every id inside it starts with `id_prefix`, which must be an XML name."""
    names = dict.fromkeys(filter(None, [post.author, *(c.author for c in post.comments)]))
    people = {name: f"{id_prefix}u{number}" for number, name in enumerate(names, 1)}
    identity = attribute("xml:id", _document_id(post))
    language = attribute("xml:lang", language_tag(post.language))
    entry = _text("entry", f"{id_prefix}pst", _entry(post, people, id_prefix))
    comments = _text("comments", f"{id_prefix}cmt", _comments(post, people, id_prefix))
    return (
        f'<TEI xmlns="{NAMESPACE}"{identity}{language}>\n'
        f"{post_header(post, publisher, people, id_prefix)}"
        f"  <text>\n    <group>\n{entry}{comments}    </group>\n  </text>\n</TEI>\n"
    )


def _document_id(post: Post) -> str | None:
    return post.id if _DOCUMENT_ID.fullmatch(post.id or "") else None


def _text(kind: str, rendition: str, lines: Iterable[str]) -> str:
    content = "\n".join(lines)
    return content and (
        f'      <text type="{kind}" rendition="#{rendition}">\n'
        f"        <body>\n{content}\n        </body>\n      </text>\n"
    )


def _who(author: str | None, people: Mapping[str, str]) -> str:
    return f' who="#{people[author]}"' if author else ""


def _entry(post: Post, people: Mapping[str, str], id_prefix: str) -> Iterator[str]:
    said = _who(post.author, people) + attribute("when", when(post.date))
    yield f'          <post xml:id="{id_prefix}p" type="entry"{said}>'
    if post.title:
        yield f"{_INDENT}<head>{escape(post.title)}</head>"
    yield from body_lines(post.body, _INDENT, id_prefix)
    yield "          </post>"


def _comments(post: Post, people: Mapping[str, str], id_prefix: str) -> Iterator[str]:
    ids = comment_labels(post.comments)
    known = set(ids)
    parents = ["p" if n is None else ids[n] for n in parent_positions(post.comments)]
    for own, comment, parent in zip(ids, post.comments, parents, strict=True):
        addressees = " ".join(f"#{id_prefix}c{n}" for n in comment.addressees if f"c{n}" in known)
        yield (
            f'          <post xml:id="{id_prefix}{own}" type="{comment.type}"'
            f"{attribute('subtype', 'byAuthor' if comment.by_author else None)}"
            f'{_who(comment.author, people)} replyTo="#{id_prefix}{parent}"'
            f"{attribute('corresp', addressees or None)}"
            f' indentLevel="{comment.depth}"'
            f"{attribute('when', when(comment.date))}{_language(comment, post)}"
            + (' generatedBy="system">' if comment.type == "pingback" else ">")
        )
        yield from body_lines(comment.body, _INDENT, id_prefix)
        yield "          </post>"


def _language(comment: Comment, post: Post) -> str:
    """A comment that took its language from the post does so in XML too."""
    if comment.language_inherited and comment.language == post.language:
        return ""
    return attribute("xml:lang", language_tag(comment.language))
