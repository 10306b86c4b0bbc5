from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats

def box_distances(boxes: Points, far: bool) -> Floats: ...
