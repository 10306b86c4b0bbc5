"""`group_within` on wide data at full size. The peer takes minutes for each row."""

from functools import partial

from bench_groups import COSINE, SCALE, against_hnsw, at_scale, embeddings, real_embeddings
from harness import Usage


def cases():
    yield against_hnsw("variances 1 / rank", embeddings(200_000))
    if (real := real_embeddings()) is not None:
        yield against_hnsw("scattered round real rows", embeddings(200_000, real=real))
    yield Usage("1,000,000 x 384, cosine 0.05", SCALE, partial(at_scale, 1_000_000, COSINE))
