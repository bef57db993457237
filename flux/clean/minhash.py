"""MinHash signatures, from which the overlap of two texts can be estimated."""

from collections.abc import Sequence
from hashlib import blake2b, shake_128
from zlib import crc32

import numpy as np
import numpy.typing as npt

from flux.text.words import caseless, tokens

PERMUTATIONS = 128
WIDTH = 2  # bytes kept of each minimum; two agree by chance once in 65,536 times
_VALUE = np.dtype(f"<u{WIDTH}")
_SHINGLE_WORDS = 3
_BATCH = 1024  # shingles whose permuted hashes are in memory at once


def _odd_numbers(name: bytes, count: int) -> npt.NDArray[np.uint32]:
    """Arbitrary numbers that are the same on every machine and in every version of NumPy."""
    numbers = np.frombuffer(shake_128(name).digest(4 * count), "<u4")
    return np.array(numbers | 1, np.uint32)


_WORD_WEIGHTS = _odd_numbers(b"words", _SHINGLE_WORDS)
# Multiplying by an odd number permutes the 32-bit integers.
_MULTIPLIERS = _odd_numbers(b"permutations", PERMUTATIONS)[:, np.newaxis]


def digest(text: str) -> bytes:
    """Equal for texts that differ only in case and white space."""
    return blake2b("".join(caseless(text).split()).encode(), digest_size=12).digest()


def signature(text: str) -> bytes | None:
    """A sketch of the three-word sequences in `text`; None if it has no words."""
    words = tokens(text)
    if not words:
        return None
    hashes = _shingle_hashes(words)
    minima = (_MULTIPLIERS * hashes[:_BATCH]).min(axis=1)
    for start in range(_BATCH, len(hashes), _BATCH):
        minima = np.minimum(minima, (_MULTIPLIERS * hashes[start : start + _BATCH]).min(axis=1))
    return bytes(minima.astype(_VALUE))


def shingles(text: str) -> frozenset[int]:
    """A hash of each three-word sequence in `text`, for comparing a few texts exactly."""
    words = tokens(text)
    return frozenset(_shingle_hashes(words).tolist() if words else ())


def _shingle_hashes(words: list[str]) -> npt.NDArray[np.uint32]:
    """A hash of each three-word sequence. Fewer words than that count as one sequence."""
    padded = words + [""] * (_SHINGLE_WORDS - len(words))
    word_hashes = np.fromiter(map(crc32, map(str.encode, padded)), np.uint32, len(padded))
    sums: npt.NDArray[np.uint32] = np.correlate(word_hashes, _WORD_WEIGHTS)
    sums ^= sums >> 16  # the low bits are kept, so they must depend on the high ones
    return sums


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
