import numpy as np
from numpy.typing import NDArray

from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

def nearest_in_table(
    table: Table, objects: Indices, k: int, call: Call
) -> tuple[Indices, Floats]: ...
def have_equal_rows(
    table: Table, objects: Indices, others: Indices, call: Call
) -> NDArray[np.bool_]: ...
