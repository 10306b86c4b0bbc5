"""What the command says on standard error."""

import re
import sys
from collections.abc import Sequence

from fuzzyext.hierarchy._summary import printable

_MOST_LISTED = 15
# The library's errors name its own calls and arguments.
_TERMS = {
    r"call cluster\(D, metric='precomputed'\)": "pass --as distances",
    r"call cluster_relation\(R\)": "pass --as relation",
    r"^method='(\w+)' needs": r"--linkage \1 needs",
    r"\b(method|metric|scale)='(\w+)'": r"--\1 \2",
    r"^n_clusters\b": "--clusters",
    r"^min_size\b": "--min-size",
    r"^max_clusters\b": "--max-clusters",
    r"^n_jobs\b": "--jobs",
    r"^(alpha|decimals|p)\b": r"--\1",
    r"^[XRy] (?=has|is|must)": "the table ",
    r"(?<= of )X(?= is)": "the table",
}


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def listed(items: Sequence[object]) -> str:
    shown = ", ".join(map(str, items[:_MOST_LISTED]))
    return shown if len(items) <= _MOST_LISTED else f"{shown}, ... ({len(items):,} in all)"


def in_command_terms(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    text = str(error) or type(error).__name__
    for pattern, term in _TERMS.items():
        text = re.sub(pattern, term, text)
    return text
