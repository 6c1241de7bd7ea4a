"""StableHLO with dynamic sizes. IREE lacks some of its ops, and lowers others to gathers."""

from .rewriting import has_dynamic_ops, lower_dynamic_ops

__all__ = ["has_dynamic_ops", "lower_dynamic_ops"]
