from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def row_maxima(table: Table, call: Call) -> Floats: ...
