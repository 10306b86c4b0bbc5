from fuzzyext._call import Call
from fuzzyext._formulas import Conversion
from fuzzyext._types import Floats, Reals

def convert(
    matrix: Floats, conversion: Conversion, constant: float, out: Reals, call: Call
) -> None: ...
