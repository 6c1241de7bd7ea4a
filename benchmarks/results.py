"""What a run measured. These are plain dictionaries, because they are also the JSON that it writes."""

from typing import NotRequired, TypedDict

FORMAT = 1
OURS = "tt_transforms"
RESIDENT = "tt_transforms-resident"
"""Ours on arrays from `to_device`, where `OURS` is on NumPy's own."""
STOCK_DEFAULT = "iree-default"


class Entry(TypedDict):
    """One contender at its best setting. Times are seconds for one call."""

    setting: str
    median: float
    least: float


class Race(TypedDict):
    """One program on one number of threads."""

    entries: dict[str, Entry]
    failures: list[str]
    limit: NotRequired[float]
    """The time of the program's arithmetic at the FMA peak, or of copying its bytes, whichever is longer."""
    bound: NotRequired[str]


class Cost(TypedDict):
    compile_seconds: float
    compile_peak_bytes: int
    run_peak_bytes: NotRequired[int]


class Outcome(TypedDict):
    name: str
    family: str
    about: str
    kept_aside: bool
    costs: dict[str, Cost]
    failures: list[str]
    races: dict[str, Race]
    """By number of threads."""


class Baseline(TypedDict):
    """The facts about one number of threads that no program changes."""

    peak_flops: float
    bare_call: NotRequired[float]
    our_call: NotRequired[float]


class Results(TypedDict):
    format: int
    command: str
    processor: str
    versions: dict[str, str]
    baselines: dict[str, Baseline]
    outcomes: list[Outcome]
