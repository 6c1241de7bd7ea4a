import pytest

from tt_transforms.targets.cpu.racing import Lap
from tt_transforms.targets.cpu.timing import Timing
from tt_transforms.tuning.judges import Verdict, verdict


def laps(*times):
    return [Lap(b"", [], Timing(median, least, calls=9)) for median, least in times]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([(9, 8), (9, 7)], Verdict(10, 7)),
        ([(9, 8), (12, 11)], None),  # lucky once
        ([(12, 8), (12, 8)], None),  # fast at best, slower as a rule
        ([(10.9, 9.9), (10.9, 9.9)], None),  # within the noise
    ],
)
def test_a_finalist_must_win_every_race_clearly(times, expected):
    assert verdict(laps((11, 10), (11, 10)), laps(*times)) == expected
