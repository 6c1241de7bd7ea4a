import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms import targets
from tt_transforms.driver import prepare, resolve_schedule
from tt_transforms.tuning.search import digest
from tt_transforms.tuning.space import KnobSpace
from tt_transforms.tuning.steps import StepSpace

CPU = targets.resolve("cpu")


@tt.schedule
def blocked(s, depth=16):
    mm = s.match(tt.contraction).one()
    mm.tile((16, 32), parallel=True)
    mm.split("k", depth)
    mm.vectorize({"m": 2, "n": 16})["k"].unroll(2)


def outline(program, schedule):
    return "\n".join(line for each in prepare(program, schedule).trace.generated for line in each.outline)


def assert_source_is_the_schedule(space, setting, program, folder):
    (file := folder / "tuned.py").write_text(space.python(setting), encoding="utf-8")
    scripts = (tt.emit(each, program) for each in (resolve_schedule(file), space.schedule(setting)))
    assert len(set(map(digest, scripts))) == 1


def test_sizes_change_steps_go_and_an_operand_is_packed(product, tmp_path):
    space = StepSpace(blocked, product, CPU, None)
    assert "3.vectorize.taken" not in space.knobs  # the unrolling needs it
    changed = {"1.tile[1]": "64", "2.split.taken": "False", "2.split.packs": "True", "3.vectorize[m]": "4"}
    nest = outline(product, space.schedule(setting := {**space.start, **changed}))
    assert "0..128 step 64 parallel" in nest and "local 64x64 buffer" in nest and "m=4 n=16 k=2" in nest
    assert "for k" in outline(product, blocked) and "for k" not in nest
    assert_source_is_the_schedule(space, setting, product, tmp_path)


def test_producers_are_made_to_slide(tmp_path):
    def two_stages(x):
        x = np.sqrt(x[:, 1:] * x[:, :-1])
        return x[2:] + x[1:-1] + x[:-2]

    @tt.schedule
    def tiled(s):
        first, last = s.match(tt.elementwise)
        first.compute_at(last.tile((4, 32), parallel=True))

    program = tt.trace(two_stages, image := np.random.default_rng(0).random((130, 97), np.float32))
    space = StepSpace(tiled, program, CPU, None)
    sliding = space.schedule(setting := {**space.start, "1.tile.slides": "True"})
    assert "rolling 6x96" in outline(program, sliding)
    np.testing.assert_allclose(tt.compile(program, sliding)(image), two_stages(image), rtol=1e-6)
    assert_source_is_the_schedule(space, setting, program, tmp_path)


def test_a_schedule_keeps_its_knobs_unless_its_structure_changes(product, tmp_path):
    space = StepSpace(blocked, product, CPU, KnobSpace(blocked, blocked, {}, ()))
    assert "depth" in space.knobs and "1.tile[0]" not in space.knobs
    deeper = {**space.start, "depth": "32"}
    assert space.python(deeper).endswith("tuned = blocked(depth=32)\n")
    packed = {**deeper, "1.tile.packs": "True"}
    assert 'split("k", 32)' in space.python(packed)
    assert_source_is_the_schedule(space, packed, product, tmp_path)


def test_steps_that_cannot_be_taken_again_are_not_searched(product, database):
    @tt.schedule
    def raw(s):
        s.match(tt.contraction).one().tile((16, 32))
        s.raw("transform.apply_cse")

    with pytest.raises(tt.UsageError, match="some are raw"):
        tt.tune(product, raw, database=database)
