from fuzzyext._call import Call
from fuzzyext._core.tables import Table
from fuzzyext._types import Floats

def row_maxima(table: Table, call: Call) -> Floats: ...
