"""MinHash signatures, from which the overlap of two texts can be estimated."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from rensa import RMinHash

from flux.text.words import caseless, tokens

PERMUTATIONS = 128
WIDTH = 2  # bytes kept of each minimum; two agree by chance once in 65,536 times
_VALUE = np.dtype(f"<u{WIDTH}")


def digest(text: str) -> bytes:
    """Equal for texts that differ only in case and white space."""
    return blake2b("".join(caseless(text).split()).encode(), digest_size=12).digest()


def signature(text: str) -> bytes | None:
    """A sketch of the three-word sequences in `text`; None if it has no words."""
    words = tokens(text)
    if not words:
        return None
    shingles = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    sketch = RMinHash(PERMUTATIONS, 0)
    sketch.update(list(shingles) or [" ".join(words)])
    return np.array(sketch.digest(), np.uint32).astype(_VALUE).tobytes()


def similarities(one: bytes, others: Sequence[bytes]) -> list[float]:
    """The estimated Jaccard similarity of one signature to each of the others."""
    table = np.frombuffer(b"".join(others), _VALUE).reshape(-1, PERMUTATIONS)
    shares: list[float] = ((table == np.frombuffer(one, _VALUE)).sum(1) / PERMUTATIONS).tolist()
    return shares


def bands(similarity: float) -> list[slice]:
    """The fewest parts of a signature such that 98% of pairs this similar agree in a whole one."""
    rows = max(
        (n for n in range(2, 17) if (1 - similarity**n) ** (PERMUTATIONS // n) <= 0.02), default=2
    )
    size = rows * WIDTH
    return [slice(band * size, (band + 1) * size) for band in range(PERMUTATIONS // rows)]
