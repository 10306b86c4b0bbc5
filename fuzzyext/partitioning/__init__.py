"""The classes of some objects, found with no settings. docs/method.md defines them.

    neighbours → ties → merges of classes → votes → degrees → `Partition`

The loops over objects and ties are the back end's. All that strings them together is here.
"""

from fuzzyext.partitioning._entry import partition
from fuzzyext.partitioning._partition import Partition
from fuzzyext.partitioning._summary import ClassSummary, Summary, Trait

__all__ = ["ClassSummary", "Partition", "Summary", "Trait", "partition"]
