"""Schedules for Tensix targets."""

from .blur import separable_pairs
from .kernels import fused_kernel, place
from .planner import plan, tensix

__all__ = ["fused_kernel", "place", "plan", "separable_pairs", "tensix"]
