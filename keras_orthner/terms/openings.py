"""A Bloom filter of the words that names begin with, to pass over nearly all of a text at once."""

from __future__ import annotations

import zlib
from collections.abc import Iterable

import numpy as np

from keras_orthner.inference.ops import Array
from keras_orthner.terms.words import Words

WORDS = 4  # a longer name is known here by this many
_BITS_A_NAME = 16  # at least
_ODD = np.uint64(0x9E3779B97F4A7C15)  # a product's high bits then depend on all of a factor's
_HALF = np.uint64(32)


def checksums(strings: Iterable[str]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, strings)), np.uint32)


def opening_hashes(words: Words) -> list[Array]:
    """For each token: the hash of it alone, of it with the next, and so on up to WORDS."""
    hashes = [(checksums(words.keys).astype(np.uint64) * _ODD)[words.tokens.word]]
    for ahead in range(1, WORDS):
        hashes.append((hashes[-1] ^ (np.roll(hashes[0], -ahead) >> _HALF)) * _ODD)
    return hashes


def build_filter(hashes: Array) -> Array:
    bits = np.zeros(1 << (_BITS_A_NAME * len(hashes) + 4096).bit_length(), bool)
    for each in (hashes, _rehashed(hashes)):
        bits[_places(each, len(bits))] = True
    return np.packbits(bits, bitorder="little")


def may_open(bits: Array, hashes: Array) -> Array:
    """The places of all hashes that the filter was built from, and of few others."""
    passed = np.flatnonzero(_is_set(bits, hashes))
    return passed[_is_set(bits, _rehashed(hashes[passed]))]


def _is_set(bits: Array, hashes: Array) -> Array:
    places = _places(hashes, 8 * len(bits))
    return (bits[places >> 3] >> (places & 7).astype(np.uint8) & 1).astype(bool)


def _rehashed(hashes: Array) -> Array:
    return (hashes ^ (hashes >> _HALF)) * _ODD


def _places(hashes: Array, size: int) -> Array:
    """Their highest bits, as places among a power of two."""
    return (hashes >> np.uint64(65 - size.bit_length())).astype(np.intp)
