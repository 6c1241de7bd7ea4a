"""The few ops that everything else is decomposed into, each as linalg."""

from . import indexing, ordering, pointwise, products, reductions, shapes
from .table import LOWERINGS

__all__ = ["LOWERINGS", "indexing", "ordering", "pointwise", "products", "reductions", "shapes"]
