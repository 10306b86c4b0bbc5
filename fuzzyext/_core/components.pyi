from fuzzyext._call import Call
from fuzzyext._core.links import Links

def strongly_connect(links: Links, size: int, call: Call) -> Links: ...
