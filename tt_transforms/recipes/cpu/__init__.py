"""`auto` for CPUs: each group of ops becomes generated vector kernels."""

from .planner import plan
from .recipe import generate

__all__ = ["generate", "plan"]
