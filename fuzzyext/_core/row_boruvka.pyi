from fuzzyext._call import Call
from fuzzyext._core.links import Links
from fuzzyext._types import Floats

def spanning_links(distances: Floats, n: int, call: Call) -> Links: ...
