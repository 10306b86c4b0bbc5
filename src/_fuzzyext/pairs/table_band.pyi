from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links
from _fuzzyext.pairs.tables import Table
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

def scan_band(
    table: Table,
    divisors: Floats,
    forest: Forest,
    searched: bytearray | None,
    room: int,
    call: Call,
) -> tuple[Links, bytearray | None]: ...
