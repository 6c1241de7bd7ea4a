"""Running a module's dispatches on the calling thread and our own helpers, and timing each."""

from .cores import usable_cores
from .libraries import Libraries, Usage
from .team import IS_SUPPORTED, MOST_THREADS

__all__ = ["IS_SUPPORTED", "MOST_THREADS", "Libraries", "Usage", "usable_cores"]
