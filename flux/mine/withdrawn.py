"""The posts that a corpus knows to be withdrawn, although its WARC files still hold them."""

from collections import defaultdict
from pathlib import Path

from extract.model import Drop
from flux.corpus.current import has_snapshot
from flux.corpus.reading import open_snapshot
from flux.store.folder import DESCRIPTION, CorpusFolder
from flux.warc.reader import is_url

Withdrawn = dict[str, dict[str, int | None]]  # for each blog's URL, the posts' URLs and numbers


def withdrawn_in(source: str, *, keep_tdm_reserved: bool) -> Withdrawn:
    """What is withdrawn in the shard that has this WARC file. Empty if the file is no corpus's."""
    shard = Path(source).parent
    folder = shard.parent.parent
    if is_url(source) or not (shard.name.isdecimal() and (folder / DESCRIPTION).is_file()):
        return {}
    corpus, number = CorpusFolder(folder), int(shard.name)
    if not (has_snapshot(corpus) or corpus.needs_migration()):
        return {}
    withdrawn: Withdrawn = defaultdict(dict)
    with open_snapshot(corpus) as snapshot:
        if number not in snapshot.shards:
            return {}
        with snapshot.catalogue(number) as catalogue:
            query = "SELECT id FROM posts WHERE verdict IN (?, ?, ?) ORDER BY id"
            rows = catalogue.execute(query, (Drop.GONE, Drop.PROTECTED, Drop.OPTED_OUT)).fetchall()
        for post in snapshot.get_many((row["id"] for row in rows), number):
            may_be_mined = keep_tdm_reserved and post.tdm_reserved and post.body and not post.gone
            if post.url and not may_be_mined:
                withdrawn[post.blog or ""][post.url] = post.post_id
    return dict(withdrawn)
