"""Read-only facts about a payload: its ops, their loops and bodies, and who uses what."""

from .axes import Kind
from .graph import Op, Program, Value
from .indexing import Index
from .structured import Scalar, Structured
from .types import Type

__all__ = ["Index", "Kind", "Op", "Program", "Scalar", "Structured", "Type", "Value"]
