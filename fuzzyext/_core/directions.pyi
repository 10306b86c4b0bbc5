from fuzzyext._call import Call
from fuzzyext._types import Floats

def directions(rows: Floats, centred: bool, out: Floats, call: Call) -> None: ...
