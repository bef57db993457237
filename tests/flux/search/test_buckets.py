from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from flux.search import buckets, rows


def test_every_row_comes_back_and_a_key_is_in_one_bucket(monkeypatch):
    monkeypatch.setattr(buckets, "BYTES_IN_MEMORY", 3000)
    keys = np.tile(np.random.default_rng(1).integers(2**64, size=93, dtype=np.uint64), 9)
    serials = np.arange(len(keys))
    tables = [{"key": keys[n : n + 31], "serial": serials[n : n + 31]} for n in serials[::31]]

    found = list(buckets.in_buckets([{"key": keys[:0], "serial": serials[:0]}, *tables]))

    pairs = [pair for table in found for pair in zip(table["serial"], table["key"], strict=True)]
    assert sorted(pairs) == list(enumerate(keys))
    assert set(Counter(key for table in found for key in set(table["key"])).values()) == {1}
    assert max(len(table["key"]) for table in found) < len(keys) / 4


@pytest.mark.parametrize("limit", [None, 7])
def test_rows_that_are_sorted_in_a_file_come_in_order(monkeypatch, limit):
    monkeypatch.setattr(rows, "SORTED_BYTES", 900)
    monkeypatch.setattr(rows, "_BATCH_ROWS", 5)
    hits = np.random.default_rng(2).integers(9, size=1000).tolist()
    table = pa.table({"hits": hits, "word": [f"w{number}" for number in range(1000)]})
    order = {"hits": "descending", "word": "ascending"}

    stream = rows.first_rows([table[n : n + 37] for n in range(0, 1000, 37)], order, limit)

    assert list(stream) == table.sort_by(list(order.items())).to_pylist()[:limit]
    assert stream.total == 1000
