"""Ready schedules, written with the public builder."""

from .auto import auto
from .blur import separable_blur
from .cpu import generate
from .tensix import tensix as tensix_schedule

BUILT_IN = {"auto": auto, "separable_blur": separable_blur, "tensix": tensix_schedule}

__all__ = ["BUILT_IN", "auto", "generate", "separable_blur", "tensix_schedule"]
