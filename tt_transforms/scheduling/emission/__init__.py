"""From a finished draft to a transform script."""

from ...frontends.building import dialect
from .script import Script

__all__ = ["Script", "dialect"]
