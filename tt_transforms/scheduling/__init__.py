"""The scheduling language: Python steps, checked as they are taken, and emitted as a transform script."""

from .builder import Builder
from .emission import Script
from .loop_handle import LoopHandle
from .matchers import Matcher, contraction, convolution, elementwise, pooling, reduction, where
from .model import Group, Lowering
from .op_handle import OpHandle
from .schedule import Schedule, schedule
from .selection import Selection
from .target import Target
from .trace import Step, Trace

__all__ = [
    "Builder",
    "Group",
    "LoopHandle",
    "Lowering",
    "Matcher",
    "OpHandle",
    "Schedule",
    "Script",
    "Selection",
    "Step",
    "Target",
    "Trace",
    "contraction",
    "convolution",
    "elementwise",
    "pooling",
    "reduction",
    "schedule",
    "where",
]
