"""Results as text, CSV or JSON, always in UTF-8."""

from io import BytesIO

import polars as pl

from fuzzyext._model.types import Floats, Integers
from fuzzyext.hierarchy import Hierarchy

# A spreadsheet may be set to split cells at these marks too, and East Asian ones take wide signs.
_FORMULA = r"""(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])"""
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?$"


def _as_text(cells: pl.Series) -> pl.Series:
    """Puts an apostrophe before what a spreadsheet would take for a formula."""
    if cells.dtype != pl.String:
        return cells
    risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_SIGNED_NUMBER)
    if not risky.any():
        return cells
    return cells.str.replace_all(_FORMULA, "$1'$2").zip_with(risky, cells)


def _encoded(columns: dict[str, pl.Series], form: str | None) -> bytes:
    out = BytesIO()
    if form == "json":
        pl.DataFrame(columns).write_json(out)
        out.write(b"\n")
    else:
        headers = _as_text(pl.Series(list(columns)))
        pl.DataFrame(dict(zip(headers, map(_as_text, columns.values()), strict=True))).write_csv(
            out
        )
    return out.getvalue()


def classes_report(
    names: pl.Series, degrees: dict[str, Floats], labels: Integers, form: str | None
) -> bytes:
    results = {header: pl.Series(values) for header, values in degrees.items()}
    results["class"] = pl.Series(labels)
    header = "name" if form == "json" or names.name in results else names.name
    return _encoded({header: names, **results}, form)


def levels_report(hierarchy: Hierarchy, suggestion: float, form: str | None) -> bytes:
    if form is None:
        return f"{hierarchy._summary(suggestion).text()}\n".encode()
    columns = {
        "alpha": pl.Series(hierarchy.levels),
        "classes": pl.Series(hierarchy.n_clusters),
        "suggested": pl.Series(hierarchy.levels == suggestion),
    }
    if hierarchy.distances is not None:
        columns["distance"] = pl.Series(hierarchy.distances)
    return _encoded(columns, form)
