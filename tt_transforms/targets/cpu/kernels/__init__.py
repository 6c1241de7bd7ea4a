"""Vector kernels for a group of linalg ops, where stock transform ops cannot express the loops.

Ops are read as formulas (`reading`), most are inlined (`fusion`), the stages that remain are gathered into
kernels (`planning`, by way of `streaming`, `panels` and `winograd`), and those are written as MLIR (`emit`).
"""

from .generated import Generated
from .knobs import Knobs
from .support import why_unsupported

__all__ = ["Generated", "Knobs", "why_unsupported"]
