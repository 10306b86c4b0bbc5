from fuzzyext._call import Call
from fuzzyext._types import Reals

def close_symmetric(relation: Reals, out: Reals, call: Call) -> None: ...
