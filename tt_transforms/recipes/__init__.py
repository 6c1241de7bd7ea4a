"""Ready schedules, written with the public builder."""

from .auto import auto
from .blur import separable_blur
from .cpu import generate

BUILT_IN = {"auto": auto, "separable_blur": separable_blur}

__all__ = ["BUILT_IN", "auto", "generate", "separable_blur"]
