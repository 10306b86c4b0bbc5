from fuzzyext._points import Points
from fuzzyext._types import Floats

def box_distances(boxes: Points, far: bool) -> Floats: ...
