from _fuzzyext.graph.links import Links
from fuzzyext._runtime.call import Call

def strongly_connect(links: Links, size: int, call: Call) -> Links: ...
