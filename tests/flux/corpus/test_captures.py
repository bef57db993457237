import gzip
import random
import sqlite3
from datetime import UTC, datetime

import pytest

from flux.responses.capture import Capture
from flux.store.captures import SCHEMA, CaptureStore

BODIES = [random.Random(n).randbytes(2000).hex().encode() for n in range(3)]


@pytest.fixture
def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript(SCHEMA)
    yield connection
    connection.close()


def write_and_cut(database, folder, *, committed):
    """Store three responses, of which the index keeps `committed`, and tear the last."""
    store = CaptureStore(database, folder, "warc")
    for number, body in enumerate(BODIES, 1):
        url, now = f"http://a.example/{number}", datetime.now(UTC)
        store.add(Capture(url=url, status=200, headers=(), body=body, time=now))
        if number == committed:
            database.commit()
    store.close()
    database.rollback()
    path = folder / "warc/0001.warc.gz"
    path.write_bytes(path.read_bytes()[:-20])
    return path


def test_what_follows_the_last_checkpoint_is_indexed_up_to_a_torn_record(database, tmp_path):
    path = write_and_cut(database, tmp_path, committed=1)
    store = CaptureStore(database, tmp_path, "warc")
    assert [store.read(entry).body for entry in store.unclaimed()] == BODIES[:2]
    assert BODIES[2][:50] not in gzip.decompress(path.read_bytes())


def test_a_record_that_the_end_of_its_file_cuts_off_is_erased_too(database, tmp_path):
    path = write_and_cut(database, tmp_path, committed=3)
    store = CaptureStore(database, tmp_path, "warc")
    store.erase(list(store.unclaimed())[2:])
    content = gzip.decompress(path.read_bytes())
    assert [body[:50] in content for body in BODIES] == [True, True, False]
