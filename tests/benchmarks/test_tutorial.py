import re

import pytest

from benchmarks import tutorial


def test_every_lesson_gives_right_values_and_gets_its_figures(tmp_path):
    page = tmp_path / "tutorial.md"
    blank = re.sub(r"(<!-- lesson.*?\n).*?(?=<!-- end)", r"\1", tutorial.PAGE.read_text(), flags=re.S)
    page.write_text(blank)
    tutorial.update(page, rounds=1)
    text = page.read_text()
    assert text.count(" ms**") == text.count("<!-- lesson") > 0
    for said_in_prose in ("into a local 34x256 buffer", "into a rolling 6x1920 buffer", "carried along y"):
        assert said_in_prose in text


def test_a_lesson_with_wrong_values_is_not_timed():
    offsets = iter(range(2))
    with pytest.raises(AssertionError, match="auto"):
        tutorial.measure(lambda x: x + next(offsets), [tutorial.np.ones(8, "f4")], {"auto": "auto"}, 1)
