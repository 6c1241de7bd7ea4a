"""Each input format to linalg on tensors."""

from .loading import load
from .lowering import linalg_text
from .normalisation import Tag, attribute_tags, normalise
from .tracing import tag, trace

__all__ = ["Tag", "attribute_tags", "linalg_text", "load", "normalise", "tag", "trace"]
