from fuzzyext._core.cuts import coarsen, labels, linkage_rows

__all__ = ["coarsen", "labels", "linkage_rows"]
