"""The call `partition`: its checks, and the way from distinct objects back to rows."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyext._input.errors import Argument, InputError
from fuzzyext._input.objects import read_objects
from fuzzyext._input.options import whole_number
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices, Integers, MetricFunction, Scale
from fuzzyext._runtime.call import Call, Progress
from fuzzyext.clustering import paper_hierarchy
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.partitioning._finding import Findings, Request, find
from fuzzyext.partitioning._graph import MOST_NEIGHBOURS
from fuzzyext.partitioning._model import Model
from fuzzyext.partitioning._numbering import by_first_appearance, carried_on, renumbered
from fuzzyext.partitioning._partition import Partition
from fuzzyext.partitioning._reference import Reference
from fuzzyext.partitioning._sources import class_gaps, neighbours_of
from fuzzyext.partitioning._subject import InMemory, Subject
from fuzzyext.partitioning._tree import hierarchy_of


def partition(
    X: ArrayLike,
    n_clusters: int | None = None,
    *,
    metric: str | MetricFunction | None = None,
    scale: Scale | None = None,
    p: float | None = None,
    min_size: float | None = None,
    noise: bool = False,
    sample_weight: ArrayLike | None = None,
    like: Partition | None = None,
    n_jobs: int | None = None,
    progress: Progress = None,
) -> Partition:
    """The classes of the rows of X, with a degree of membership for each, in linear memory.

    Args:
        X, metric, scale, p, n_jobs, progress: As in `cluster`.
        n_clusters: The number of classes, if there are that many distinct objects. None finds it.
        min_size: No class is smaller, or with weights lighter.
        noise: Whether strays get the label -1, in `predict` too.
        sample_weight: A whole weight equals that many copies of the row.
        like: An earlier partition. Classes that carry on keep their numbers.
    """
    with Call(n_jobs, progress) as call:
        subject = InMemory(read_objects(X, metric, scale, p, call, caller="partition"), X)
        return partition_of(subject, n_clusters, min_size, noise, sample_weight, like, call)


def partition_of(
    subject: Subject,
    n_clusters: int | None,
    min_size: float | None,
    noise: bool,
    sample_weight: Any,
    like: Partition | None,
    call: Call,
) -> Partition:
    if like is not None and not isinstance(like, Partition):
        raise TypeError(f"like must be a Partition; got {type(like).__name__}")
    weights = subject.weights(sample_weight)
    request = checked_request(subject.size, weights, n_clusters, min_size, noise)
    findings, stand_ins = _find_weighted(subject, weights, request, call)
    model = model_of(findings, stand_ins, noise, weights, subject.reference())
    if weights is not None and (weightless := np.flatnonzero(weights == 0)).size:
        near = subject.nearest(weightless.astype(np.int32), model.voters, model.neighbours, call)
        placed, stand_ins[weightless] = model.place(*near, call)
        for field, values in zip(model.objects, placed, strict=True):
            field[weightless] = values
    model = numbered(model, like, None if like is None else _earlier_labels(like, subject, call))
    if subject.distances is not None:
        members = model.firm_voters()
        classes = model.objects.classes[members].astype(np.int32)
        model = model._replace(gaps=class_gaps(subject.distances, members, classes, subject.size))
    links = findings.links
    return Partition(model, lambda: hierarchy_of(*links(), stand_ins), subject.names)


def checked_request(
    n: int, weights: Floats | None, n_clusters: Any, min_size: Any, noise: object
) -> Request:
    if not isinstance(noise, bool | np.bool_):
        raise InputError(Argument("noise"), f" must be True or False; got {noise!r}")
    total = n if weights is None else float(weights.sum())
    if n_clusters is not None:
        n_clusters = whole_number("n_clusters", n_clusters, 1, max(n, math.floor(total)))
    if min_size is None:
        return Request(n_clusters, 0)
    if weights is None:
        min_size = whole_number("min_size", min_size, 1, n)
    elif not (isinstance(min_size, Real) and 0 < float(min_size) <= total):
        fault = f" must be above 0 and at most the total weight, {total:g}; got {min_size!r}"
        raise InputError(Argument("min_size"), fault)
    return Request(n_clusters, float(min_size))


def model_of(
    findings: Findings,
    stand_ins: Indices,
    noise: bool,
    weights: Floats | None,
    reference: Reference,
) -> Model:
    """Each row is given what was found for its stand-in, the first row that equals it."""
    positions = np.full(len(stand_ins), -1, np.int32)
    positions[findings.order] = np.arange(len(findings.order), dtype=np.int32)
    return Model(
        findings.objects.take(positions[stand_ins]),
        np.flatnonzero(positions >= 0).astype(np.int32),
        findings.neighbours,
        findings.fences,
        findings.representatives.astype(np.int64),
        np.arange(len(findings.fences)),
        0,
        bool(noise),
        None if weights is None else weights.copy(),
        reference,
    )


def numbered(model: Model, like: Partition | None, earlier: Integers | None) -> Model:
    """`earlier` is each object's label under `like`, or -1 for a stray."""
    numbers = by_first_appearance(model)
    if like is not None and earlier is not None:
        model = model._replace(unused=like._model.unused)
        numbers = carried_on(model.objects.classes, earlier, numbers, model.unused)
    return renumbered(model, numbers)


def _find_weighted(
    subject: Subject, weights: Floats | None, request: Request, call: Call
) -> tuple[Findings, Indices]:
    """Rows of no weight take no part. Until they are placed, any object stands in for them."""
    present = np.arange(subject.size, dtype=np.int32)
    if weights is not None:
        present = present[weights > 0]
    stand_ins = np.full(subject.size, present[0])

    def search() -> Neighbours:
        found = subject.neighbours(present, MOST_NEIGHBOURS, call.stage(0.6))
        stand_ins[present] = present[found.twins]
        return found._replace(order=present[found.order], twins=stand_ins)

    def among(rows: Indices, k: int) -> Neighbours:
        return neighbours_of(subject.some(rows, call), k, call)

    def paper(rows: Indices) -> Hierarchy:
        return paper_hierarchy(subject.some(rows, call), "mutual", "auto", call)

    return find(search(), weights, request, among, paper, call), stand_ins


def _earlier_labels(like: Partition, subject: Subject, call: Call) -> Integers:
    """By the earlier partition's own measure; stored distances have none, so there by name."""
    earlier = like._model._replace(noise=True)
    if earlier.reference.rows is not None and subject.distances is None:
        return earlier.labels_of(subject.classed_by(earlier, call))
    by_name = dict(zip(like.names.tolist(), earlier.labels_of(earlier.objects), strict=True))
    names = range(subject.size) if subject.names is None else subject.names.tolist()
    return np.array([by_name.get(name, -1) for name in names], np.int64)
