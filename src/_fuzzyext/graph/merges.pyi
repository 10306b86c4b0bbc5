from _fuzzyext.graph.links import Links
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def merge_list(
    links: Links,
    size: int,
    top: float,
    call: Call,
    order: Indices | None = None,
    twins: Indices | None = None,
) -> tuple[Indices, Indices, Floats]: ...
