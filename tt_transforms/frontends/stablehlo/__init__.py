"""StableHLO that IREE's importer gets wrong or refuses, rewritten before it sees it."""

from .mending import make_importable, needs_mending

__all__ = ["make_importable", "needs_mending"]
