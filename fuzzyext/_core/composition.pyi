from fuzzyext._call import Call
from fuzzyext._formulas import TNorm
from fuzzyext._types import Reals

def raise_to_composition(
    left: Reals, right: Reals, out: Reals, tnorm: TNorm, call: Call
) -> None: ...
def tile_work(repeats: int, itemsize: int) -> int: ...
