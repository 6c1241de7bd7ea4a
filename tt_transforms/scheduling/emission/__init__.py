"""From a finished draft to a transform script."""

from .script import Script

__all__ = ["Script"]
