"""StableHLO with dynamic sizes. IREE lacks some of its ops, and lowers others to gathers."""

from .rewriting import lower_dynamic_ops

__all__ = ["lower_dynamic_ops"]
