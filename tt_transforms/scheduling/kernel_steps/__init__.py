"""What each step checks and does for an op that is bound for a generated kernel. They act on its formula."""

from . import axes, checks, copies, inlining, placement, rewrites, vectors

__all__ = ["axes", "checks", "copies", "inlining", "placement", "rewrites", "vectors"]
