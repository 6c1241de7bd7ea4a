import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms import targets
from tt_transforms.driver import resolve_schedule
from tt_transforms.recipes.auto import plan
from tt_transforms.tuning.search import digest
from tt_transforms.tuning.space import KnobSpace, PlanSpace


@tt.schedule
def many(s, tile=(8, 0), depth=4, peel=True, order="mn", lanes=None):
    pass


def reloaded(source, folder):
    (file := folder / "tuned.py").write_text(source, encoding="utf-8")
    return resolve_schedule(file)


def test_flags_and_sizes_get_values_and_other_knobs_do_not():
    knobs = KnobSpace(many, many, {}, ()).knobs
    assert {name: sorted(knob.values.values()) for name, knob in knobs.items()} == {
        "tile[0]": [2, 4, 8, 16, 32, 64, 256],
        "depth": [1, 2, 4, 8, 16, 32, 128],
        "peel": [False, True],
    }


def test_listed_values_replace_the_inferred_and_set_knobs_stay():
    space = KnobSpace(many(depth=3), many, {"tile": [(1, 2)], "order": ["nm"]}, ["depth"])
    assert list(space.knobs) == ["tile", "order", "peel"]
    knobs = space.schedule({**space.start, "tile": "(1, 2)"}).knobs
    assert (knobs["tile"], knobs["depth"], knobs["order"]) == ((1, 2), 3, "mn")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tiles": [1]}, "no knob named 'tiles'"),
        ({"tile": (4, 4)}, "must be a list"),
        ({"tile": []}, "a list"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(tt.UsageError, match=message):
        KnobSpace(many, many, values, ())


def test_the_source_of_a_built_in_schedule_holds_set_and_tuned_knobs(tmp_path):
    space = KnobSpace(tt.recipes.separable_blur(vector=(2, 8)), "separable_blur", {}, ["vector"])
    knobs = reloaded(space.python({**space.start, "tile[1]": "256"}), tmp_path).knobs
    assert (knobs["tile"], knobs["vector"]) == ((32, 256), (2, 8))


@pytest.mark.parametrize(
    ("decorator", "suffix"), [("@tt.schedule", ""), ("@tt.schedule", ":mine"), ("", ":mine")]
)
def test_the_source_of_a_users_file_stands_alone(tmp_path, decorator, suffix):
    lines = ["import tt_transforms as tt  # é", "SIZE = 8", decorator, "def mine(s, size=SIZE): pass"]
    (file := tmp_path / "my file's.py").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    space = KnobSpace(resolve_schedule(f"{file}{suffix}"), f"{file}{suffix}", {}, ())
    file.unlink()
    assert reloaded(space.python({"size": "32"}), tmp_path).knobs == {"size": 32}


def test_alike_groups_share_knobs_and_the_source_makes_the_same_choices(tmp_path):
    square, wide = np.ones((32, 32), np.float32), np.ones((32, 64), np.float32)
    program = tt.trace(lambda a, b, c, d, e: (a @ b, c @ d, a @ e), *[square] * 4, wide)
    space = PlanSpace(plan(program, cpu := targets.resolve("cpu")), program, cpu)
    assert len(space.weights) == 2
    source = space.python(setting := {**space.start, "group0.rows": "3"})
    assert source.count('"m": 3,') == 2 and "generate" not in source
    script, start = (tt.emit(space.schedule(each), program) for each in (setting, space.start))
    assert digest(tt.emit(reloaded(source, tmp_path), program)) == digest(script) != digest(start)
