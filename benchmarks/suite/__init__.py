"""The benchmarked programs."""

import operator
from collections.abc import Sequence
from fnmatch import fnmatchcase

from benchmarks.suite import kept_aside, samples, tagged_blur, variants
from benchmarks.suite.case import Case, Family
from workloads.programs import Program

__all__ = ["CASES", "TRIVIAL", "Case", "Family", "select"]

CASES = {case.name: case for part in (tagged_blur, samples, variants, kept_aside) for case in part.CASES}
TRIVIAL = Case("trivial", Family.ROWS, Program("next to nothing, to time a call", operator.add, [(8,), (8,)]))


def select(patterns: Sequence[str] = (), families: Sequence[str] = (), *, aside: bool = False) -> list[Case]:
    """The cases that match any of the glob patterns and are in any of the families, family by family."""
    return [
        case
        for family in Family
        for case in CASES.values()
        if case.family == family
        and (aside or not case.kept_aside)
        and (not families or family in families)
        and any(fnmatchcase(case.name, pattern) for pattern in patterns or ["*"])
    ]
