from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import tt_transforms as tt
from tt_transforms.tuning.space import KnobSpace
from tt_transforms.tuning.trials import Fate, Trial, Trials


@tt.schedule
def grid(s, a=0, b=0):
    pass


SPACE = KnobSpace(grid, grid, {"a": range(4), "b": range(4)}, ())


def climb(trials, steps):
    while len(trials.done) < steps and (setting := trials.propose()):
        trials.record(
            Trial(setting, Fate.SCORED, 0.1 + abs(int(setting["a"]) - 2) + abs(int(setting["b"]) - 3))
        )


def test_the_best_is_found_nothing_is_tried_twice_and_the_search_ends(database):
    with closing(Trials(SPACE, database, {})) as trials:
        climb(trials, 100)
        tried = [tuple(each.setting.values()) for each in trials.done]
        assert len(tried) == len(set(tried)) <= 15
        assert trials.ranked()[0].setting == {"a": "2", "b": "3"}


def test_only_the_same_key_resumes(database):
    with closing(Trials(SPACE, database, {"machine": "one"})) as first:
        climb(first, 3)
        first.record(Trial(first.ranked()[0].setting, Fate.WRONG, reason="off by 1"))
        untried = first.propose()
    with closing(Trials(SPACE, database, {"machine": "one"})) as again:
        assert again.done == first.done
        assert len(again.ranked()) == 2
        assert untried not in [each.setting for each in again.done]
        assert again.propose() not in [each.setting for each in first.done]
    with closing(Trials(SPACE, database, {"machine": "another"})) as other:
        assert other.done == []
    assert [each.name for each in database.parent.iterdir()] == [database.name]


def test_a_file_that_is_no_database_is_refused_and_left_alone(database):
    database.write_text("my notes\n" * 50)
    with pytest.raises(tt.Error, match=r"cannot keep the trials in .*not a database"):
        Trials(SPACE, database, {})
    assert database.read_text() == "my notes\n" * 50


def test_tuners_may_start_together_on_a_new_database(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        for attempt in range(3):
            list(
                pool.map(lambda database: Trials(SPACE, database, {}).close(), [tmp_path / f"{attempt}"] * 4)
            )
            with closing(Trials(SPACE, tmp_path / f"{attempt}", {})) as trials:
                assert trials.propose()


def test_a_size_does_not_go_on_past_a_value_that_was_clearly_worse(database):
    @tt.schedule
    def sized(s, size=16):
        pass

    with closing(Trials(KnobSpace(sized, grid, {}, ()), database, {})) as trials:
        for size, score in [(16, 1.0), (32, 2.0)]:
            trials.record(Trial({"size": str(size)}, Fate.SCORED, score))
        assert {trials.propose()["size"] for _ in range(2)} == {"4", "8"}
