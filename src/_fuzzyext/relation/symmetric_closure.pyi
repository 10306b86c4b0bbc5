from fuzzyext._model.types import Reals
from fuzzyext._runtime.call import Call

def close_symmetric(relation: Reals, out: Reals, call: Call) -> None: ...
