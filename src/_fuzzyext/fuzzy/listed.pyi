from _fuzzyext.fuzzy.weights import Weights
from _fuzzyext.graph.band import Band
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Links
from _fuzzyext.index.survey import Survey
from fuzzyext._model.types import Indices

def listed_links(survey: Survey, weights: Weights, known: Band, first: int, stop: int) -> Links: ...
def islands(forest: Forest) -> Indices: ...
def class_order(forest: Forest) -> tuple[Indices, Indices]: ...
