from fuzzyext._call import Call
from fuzzyext._core.forest import Forest
from fuzzyext._core.links import Links, Rule
from fuzzyext._core.tables import Table
from fuzzyext._types import Floats

class TableSearch:
    def __init__(self, table: Table, divisors: Floats | None, sign: float, call: Call) -> None: ...
    def spanning_tree(self, rule: Rule, share: float) -> Links: ...
    def band(self, forest: Forest) -> Links: ...
