from fuzzyext._call import Call
from fuzzyext._dendrogram import Rule
from fuzzyext._types import Floats

def by_scan(rows: Floats, rule: Rule, call: Call) -> Floats: ...
