"""The `teiHeader` of a post, and that of a blog."""

from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

from extract.comment_keys import comment_labels
from extract.model import Comment, Post
from tei.values import attribute, escape, language_tag, relative_address, web_address, when

_TDM = "The rights holder has reserved text and data mining."
_SIGNALS = "The site states an opt-out that is addressed to others: see the notes of type signal."


def post_header(post: Post, publisher: str, people: Mapping[str, str], id_prefix: str) -> str:
    """`people` has the id for each name."""
    authors = [leaf("author", name) for name in post.authors or (post.author,) if name]
    return f"""\
  <teiHeader>
    <fileDesc>
      <titleStmt>
{_lines(8, [leaf("title", post.title, ' type="main"'), *authors])}\
      </titleStmt>
      <publicationStmt>
{_lines(8, [leaf("publisher", publisher), _availability(post)])}\
      </publicationStmt>
      <sourceDesc>
        <biblFull>
          <titleStmt>{leaf("title", post.blog_title, ' type="main"')}</titleStmt>
{block(10, "publicationStmt", _publication(post))}\
{block(10, "seriesStmt", _series(post))}\
{block(10, "notesStmt", _notes(post))}\
        </biblFull>
      </sourceDesc>
    </fileDesc>
    <encodingDesc>
      <tagsDecl>
        <rendition xml:id="{id_prefix}pst">post</rendition>
        <rendition xml:id="{id_prefix}cmt">comments</rendition>
        <rendition xml:id="{id_prefix}b" scheme="css">font-weight: bold</rendition>
        <rendition xml:id="{id_prefix}i" scheme="css">font-style: italic</rendition>
      </tagsDecl>
    </encodingDesc>
    <profileDesc>
      <langUsage>{_languages(post)}</langUsage>
{block(6, "textClass", _keywords(post))}\
{_participants(people)}\
    </profileDesc>
  </teiHeader>
"""


def blog_header(post: Post, publisher: str) -> str:
    """The header of a `teiCorpus` for the blog that `post` is from."""
    title = leaf("title", post.blog_title or post.blog, ' type="main"')
    address = leaf("idno", post.blog, ' type="blog"')
    return f"""\
  <teiHeader>
    <fileDesc>
      <titleStmt>{title}</titleStmt>
      <publicationStmt>{leaf("publisher", publisher)}</publicationStmt>
      <sourceDesc><bibl>{address}</bibl></sourceDesc>
    </fileDesc>
  </teiHeader>
"""


def leaf(name: str, text: str | None, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escape(text)}</{name}>" if text else f"<{name}{attributes}/>"


def _lines(indent: int, lines: Iterable[str]) -> str:
    margin = " " * indent
    return "".join([f"{margin}{line}\n" for line in lines if line])


def block(indent: int, name: str, children: Iterable[str]) -> str:
    """An element with one child on each line; nothing if there are no children."""
    margin, content = " " * indent, _lines(indent + 2, children)
    return f"{margin}<{name}>\n{content}{margin}</{name}>\n" if content else ""


def _typed(name: str, values: Mapping[str, object]) -> Iterator[str]:
    for kind, value in values.items():
        if value is not None:
            yield leaf(name, str(value), f' type="{kind}"')


def _availability(post: Post) -> str:
    licence = ""
    if post.licence:
        target = web_address(post.licence)
        licence = leaf("licence", None if target else post.licence, attribute("target", target))
    wishes = " ".join([_TDM] * post.tdm_reserved + [_SIGNALS] * bool(post.signals))
    content = licence + (wishes and leaf("p", wishes))
    status = ' status="restricted"' if post.tdm_reserved else ""
    return content and f"<availability{status}>{content}</availability>"


def _host(url: str | None) -> str | None:
    try:
        return urlsplit(url or "").hostname
    except ValueError:
        return None


def _publication(post: Post) -> Iterator[str]:
    url = post.canonical_url or post.url
    yield leaf("publisher", _host(post.blog or url))
    for kind, date in (("publication", post.date), ("modification", post.modified)):
        if date:
            value = when(date)
            shown = value[:10] if value else date
            yield leaf("date", shown, f' type="{kind}"{attribute("when", value)}')
    if post.provenance and (time := when(post.provenance.time)):
        yield f'<date type="download" when="{time}"/>'
    fetched = post.url if post.url != url else None
    addresses = {"URL": url, "fetchedURL": fetched, "blog": post.blog, "reblogOf": post.reblog_of}
    yield from _typed("idno", {**addresses, "postId": post.post_id})


def _series(post: Post) -> Iterator[str]:
    yield leaf("title", post.title)
    year = (when(post.date) or "")[:4]
    scopes = {"year": year, "categories": ";".join(post.categories), "tags": ";".join(post.tags)}
    for unit, scope in scopes.items():
        if scope:
            yield leaf("biblScope", scope, f' unit="{unit}"')


def _notes(post: Post) -> Iterator[str]:
    if origin := post.provenance:
        target = f"{relative_address(origin.file)}#offset={origin.offset}"
        yield f'<relatedItem type="originalFileLocation" target="{target}"/>'
        yield from _typed("note", {"route": origin.route, "source": origin.source})
    confidence = post.language_confidence
    notes = {
        "declaredLanguage": post.declared_language,
        "languageConfidence": None if confidence is None else f"{confidence:.3f}",
        "postType": None if post.post_type == "post" else post.post_type,
        "commentsStated": post.comments_stated,
        "gone": "The blog has since deleted this post." if post.gone else None,
        "drop": post.drop,
    }
    yield from _typed("note", notes)
    for signal in post.signals:
        yield leaf("note", signal, ' type="signal"')
    for mark, evidence in sorted(post.marks.items()):
        yield leaf("note", evidence, f' type="mark"{attribute("n", mark)}')
    for doubt in post.doubts:
        yield leaf("note", doubt, ' type="doubt"')
    for name, value in post.attributes.items():
        yield leaf("note", value, f' type="attribute"{attribute("n", name)}')
    items: list[Post | Comment] = [post, *post.comments]
    for label, item in zip(["", *comment_labels(post.comments)], items, strict=True):
        for name in item.corrected:
            yield leaf("note", name, f' type="corrected"{attribute("n", label)}')


def _languages(post: Post) -> str:
    """The post's language, and then the others that its comments are in."""
    codes = dict.fromkeys([post.language, *(comment.language for comment in post.comments)])
    first, *others = map(language_tag, codes)
    tags = dict.fromkeys([first or "und", *filter(None, others)])
    return "".join([f'<language ident="{tag}"/>' for tag in tags])


def _keywords(post: Post) -> Iterator[str]:
    for scheme, names in (("category", post.categories), ("tag", post.tags)):
        if terms := "".join([leaf("term", name) for name in names]):
            yield f'<keywords scheme="urn:flux:{scheme}">{terms}</keywords>'


def _participants(people: Mapping[str, str]) -> str:
    persons = [f'<person xml:id="{i}">{leaf("persName", n)}</person>' for n, i in people.items()]
    listed = block(8, "listPerson", persons)
    return listed and f"      <particDesc>\n{listed}      </particDesc>\n"
