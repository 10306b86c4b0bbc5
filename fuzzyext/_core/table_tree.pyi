from fuzzyext._call import Call
from fuzzyext._core.links import Links, Rule
from fuzzyext._core.tables import Table
from fuzzyext._types import Floats

def spanning_tree(table: Table, divisors: Floats, rule: Rule, call: Call) -> Links: ...
