"""HTML from plain data, for Jupyter and for the report's page."""

from .op_graph import Node, title
from .page import render

__all__ = ["Node", "render", "title"]
