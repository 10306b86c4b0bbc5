from fuzzyext._call import Call
from fuzzyext._core.forest import Forest
from fuzzyext._core.links import Links
from fuzzyext._core.tables import Table
from fuzzyext._types import Floats

def band_of(table: Table, divisors: Floats, forest: Forest, call: Call) -> Links: ...
