"""The passes of `partition` over the graph of near neighbours."""

from fuzzyext._fallback.classes.merging import (
    choose,
    components,
    contract,
    gather,
    join,
    undisturbed,
)
from fuzzyext._fallback.classes.ties import averaged, spread, survey, tie

__all__ = [
    "averaged",
    "choose",
    "components",
    "contract",
    "gather",
    "join",
    "spread",
    "survey",
    "tie",
    "undisturbed",
]
