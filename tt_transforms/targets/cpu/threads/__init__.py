"""Running a module's dispatches on the calling thread and our own helpers, and timing each."""

from .cores import usable_cores
from .libraries import Export, Libraries
from .team import IS_SUPPORTED, MOST_THREADS

__all__ = ["IS_SUPPORTED", "MOST_THREADS", "Export", "Libraries", "usable_cores"]
