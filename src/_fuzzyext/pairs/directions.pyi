from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def directions(rows: Floats, centred: bool, out: Floats, call: Call) -> None: ...
