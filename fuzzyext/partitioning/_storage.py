"""A partition as plain values: for a pickle, and for a saved file. docs/files.md describes it."""

from typing import Any

import numpy as np

from fuzzyext._input.arrays import is_sparse
from fuzzyext._input.recipe import Recipe
from fuzzyext.hierarchy import Hierarchy
from fuzzyext.hierarchy._archive import Archive, Arrays, Format, json_array, require
from fuzzyext.hierarchy._names import names_array, read_names
from fuzzyext.partitioning._graph import MOST_NEIGHBOURS
from fuzzyext.partitioning._model import Belonging, Model
from fuzzyext.partitioning._reference import Reference

FORMAT = Format("Partition", 1)

_FOR_OBJECTS = {
    "classes": np.int64,
    "strength": np.float64,
    "lengths": np.float64,
    "is_stray": np.bool_,
}
_FOR_CLASSES = {"fences": np.float64, "representatives": np.int64, "numbers": np.int64}
_SETTINGS = ("neighbours", "unused", "noise")
_ROW_TYPES = (np.float64, np.float32, np.float16, np.bool_, np.int8, np.uint8)


def to_state(model: Model) -> dict[str, Any]:
    """A user's function is kept beside the recipe, which has no text for it."""
    state = model._asdict() | model.objects._asdict()
    del state["objects"]
    recipe, state["rows"] = state.pop("reference").gathered()
    state["function"] = recipe.metric if callable(recipe.metric) else None
    state["recipe"] = (recipe._replace(metric=None) if state["function"] else recipe).to_plain()
    return state


def from_state(state: dict[str, Any]) -> Model:
    recipe = Recipe.from_plain(state["recipe"])
    parts: dict[str, Any] = {
        "objects": Belonging(*(state[field] for field in Belonging._fields)),
        "reference": Reference(
            recipe._replace(metric=state["function"] or recipe.metric), state["rows"]
        ),
    }
    return Model(*((state | parts)[field] for field in Model._fields))


def to_arrays(model: Model, hierarchy: Hierarchy, features: list[Any] | None) -> Arrays:
    state, rows = to_state(model), model.reference.rows
    settings = {key: state[key] for key in _SETTINGS}
    arrays = hierarchy._to_arrays() | {
        "settings": json_array(settings | {"recipe": model.reference.recipe.to_plain()}),
        "features": names_array(features and np.fromiter(features, object)),  # type: ignore[arg-type]
    }
    if is_sparse(rows):  # a last entry for each, since no array may be empty
        state["rows"] = None
        arrays["row_starts"] = rows.indptr.astype(np.int64)
        arrays["row_columns"] = np.append(rows.indices, 0).astype(np.int64)
        arrays["row_values"] = np.append(rows.data, 0).astype(np.float64)
    keys = [*_FOR_OBJECTS, *_FOR_CLASSES, "voters", "weights", "gaps", "rows"]
    return arrays | {key: state[key] for key in keys if state[key] is not None}


def from_archive(archive: Archive) -> tuple[Model, Hierarchy, list[Any] | None]:
    hierarchy = Hierarchy._from_archive(archive)
    state = archive.json("settings") | {"function": None}
    for key, dtype in (_FOR_OBJECTS | _FOR_CLASSES | {"voters": np.int32}).items():
        state[key] = archive.array(key, dtype)
    state["weights"] = archive.array("weights", np.float64) if "weights" in archive else None
    recipe, n = Recipe.from_plain(state["recipe"]), hierarchy.n_objects
    is_stored = recipe.metric is None
    state["gaps"] = archive.array("gaps", np.float64, 2) if is_stored else None
    state["rows"] = None if is_stored else _rows(archive, (n, recipe.width))
    model = from_state(state)
    _check(model, n)
    features = read_names(archive, "features", recipe.width)
    return model, hierarchy, None if features is None else features.tolist()


def _rows(archive: Archive, shape: tuple[int, int]) -> Any:
    if "rows" in archive:
        rows = archive.array("rows", _ROW_TYPES, 2)
        require(rows.shape == shape, "there is not one row for each object")
        return rows
    from scipy.sparse import csr_array  # whoever saved sparse rows has it

    values, columns = (
        archive.array("row_values", np.float64),
        archive.array("row_columns", np.int64),
    )
    matrix = csr_array((values[:-1], columns[:-1], archive.array("row_starts", np.int64)), shape)
    matrix.check_format(full_check=True)
    return matrix


def _check(model: Model, n: int) -> None:
    """Everything that a `Partition` assumes."""
    objects, count = model.objects, len(model.numbers)
    for_objects = [*objects, *([] if model.weights is None else [model.weights])]
    require(all(len(each) == n for each in for_objects), "the objects do not add up")
    require(len(model.fences) == len(model.representatives) == count, "the classes do not add up")
    require(model.gaps is None or model.gaps.shape == (n, count), "the gaps do not add up")
    require(model.gaps is None or model.reference.recipe.width == n, "the gaps do not add up")
    for values, end in (objects.classes, count), (model.voters, n), (model.representatives, n):
        require(values.min() >= 0 and values.max() < end, "a class or a row is out of range")
    for values in model.voters, np.concatenate([[-1], model.numbers, [model.unused]]):
        require((np.diff(values) > 0).all(), "the voters or the labels do not ascend")
    require(((objects.strength >= 0) & (objects.strength <= 1)).all(), "a strength is no degree")
    require((objects.lengths >= 0).all() and (model.fences > 0).all(), "a length is negative")
    require(
        np.bincount(objects.classes[model.firm_voters()], None, count).all(), "a class is empty"
    )
    is_valid = isinstance(model.neighbours, int) and 1 <= model.neighbours <= MOST_NEIGHBOURS
    require(is_valid and isinstance(model.noise, bool), "a setting is out of range")
