"""Fingerprints, sparse text and float32 embeddings."""

from functools import partial

import faiss
import numpy as np
from harness import Case, Usage, peak, points, reset_peak
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors

import fuzzyext as fx

BITS, WORDS, VOCABULARY = 2048, 40, 50_000
MEMORY = ("Call", "Input, MB", "Beyond it, MB", "Ratio", "Goal")


def fingerprints(n: int, density: float, series: bool) -> np.ndarray:
    """Independent bits, or series of 50 that each keep most bits of a scaffold."""
    draws = points("uniform", n, BITS)
    if not series:
        return draws < density
    scaffolds = points("uniform", n // 50, BITS) < 0.8 * density
    return np.where(scaffolds[np.arange(n) % (n // 50)], draws > 0.15, draws < 0.3 * density)


def documents(n: int) -> sparse.csr_array:
    """TF-IDF of words drawn by Zipf's law, with no stop words removed."""
    chances = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    words = np.searchsorted(chances / chances[-1], points("uniform", n, WORDS))
    cells = np.arange(n).repeat(WORDS), words.ravel()
    counts = sparse.csr_array((np.ones(n * WORDS), cells), (n, VOCABULARY))
    return sparse.csr_array(TfidfTransformer().fit_transform(counts))


def embeddings(n: int, features: int, dtype: str) -> np.ndarray:
    """With a decaying spectrum."""
    return (points("gaussian", n, features) / np.arange(1, features + 1) ** 0.5).astype(dtype)


def two_nearest_bits(packed: np.ndarray) -> None:
    index = faiss.IndexBinaryFlat(BITS)
    index.add(packed)
    index.search(packed, 2)


def two_nearest_documents(X: sparse.csr_array) -> None:
    NearestNeighbors(n_neighbors=2, metric="cosine", n_jobs=-1).fit(X).kneighbors(X)


def memory(make, goal: str) -> list[str]:
    X = make()
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    before = reset_peak()
    fx.cluster(X, metric="cosine")
    beyond = peak() - before
    return [f"{size / 1e6:.0f}", f"{beyond / 1e6:.0f}", f"{beyond / size:.2f}", goal]


def text_case(n: int) -> Case:
    X = documents(n)
    name = f"`cluster`, cosine, {n:,} documents of {WORDS} words"
    peers = {"`NearestNeighbors`, two nearest": partial(two_nearest_documents, X)}
    return Case(name, partial(fx.cluster, X, metric="cosine"), peers, 3)


def cases():
    kinds = {
        "2.5% set, in series": (0.025, True),
        "2.5% set": (0.025, False),
        "half set": (0.5, False),
    }
    for kind, recipe in kinds.items():
        X = fingerprints(20_000, *recipe)
        peers = {"faiss, two nearest": partial(two_nearest_bits, np.packbits(X, axis=1))}
        name = f"`cluster`, jaccard, 20,000 x {BITS:,} bits, {kind}"
        yield Case(name, partial(fx.cluster, X, metric="jaccard"), peers, 2)
    yield text_case(20_000)
    for n in 20_000, 40_000:
        name = f"`cluster`, cosine, {n:,} documents"
        yield Usage(name, MEMORY, partial(memory, partial(documents, n), "linear"))
    for dtype, goal in ("float32", "at most 1"), ("float16", ""):
        make = partial(embeddings, 60_000, 384, dtype)
        yield Usage(f"`cluster`, cosine, 60,000 x 384 {dtype}", MEMORY, partial(memory, make, goal))
