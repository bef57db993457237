"""flux's note on the posts from a feed is stored as what it is: no response of the blog."""

from datetime import UTC, datetime

from warcio.archiveiterator import ArchiveIterator

from extract.lists.notes import FEED_NOTE
from flux import Corpus, Settings
from flux.responses.capture import Capture
from flux.store.shard import Shard
from flux.warc.reader import read_captures

BLOG = "https://fluss.example/"


def test_a_note_is_metadata_to_other_tools_and_a_capture_to_flux(tmp_path):
    headers = (("Content-Type", "application/rss+xml"),)
    note = Capture(
        url=BLOG + FEED_NOTE, status=200, headers=headers, body=b"<rss/>", time=datetime.now(UTC)
    )
    with Shard(Corpus.create(tmp_path, Settings()), 0) as shard:
        shard.captures.add(note)
        [path] = tmp_path.glob("warc/*/*.warc.gz")
        with path.open("rb") as stream:
            found = [(r.rec_type, r.raw_stream.read()) for r in ArchiveIterator(stream)]
        assert found == [("metadata", note.body)]
        assert [(c.body, c.content_type) for c in read_captures(path)] == [
            (note.body, note.content_type)
        ]
        assert shard.captures.holds(note)

        shard.captures.erase([shard.captures.latest(note.url)])
        assert not shard.captures.holds(note)
        assert list(read_captures(path)) == []
