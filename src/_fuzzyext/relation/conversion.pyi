from fuzzyext._model.formulas import Conversion
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call

def convert(
    matrix: Floats, conversion: Conversion, constant: float, out: Reals, call: Call
) -> None: ...
