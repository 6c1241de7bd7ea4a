"""The one implementation of each math function and conversion on a CPU.

Programs keep `math.exp` and the like until the last moment. Generated kernels then call `expand`, and
`corrections` has a script do the same to every op that is still there.
"""

from .functions import expand, is_expanded, power_from, round_to

__all__ = ["expand", "is_expanded", "power_from", "round_to"]
