import json

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.targets.cpu.threads import IS_SUPPORTED

pytestmark = pytest.mark.skipif(not IS_SUPPORTED, reason="only the team times dispatches")

X = np.ones((128, 128), np.float32) / 128


def layers(x, w):
    return np.tanh(np.tanh(x @ w) @ w)


def test_each_group_has_its_time_and_its_work():
    compiled = tt.compile(layers, examples=[X, X])
    profile = compiled.profile(X, X)
    assert sum(group.dispatches for group in profile.groups) == compiled.dispatches
    assert sum(group.share for group in profile.groups) + profile.outside_ms / profile.ms == pytest.approx(1)
    flops = sum(group.gflops * group.ms * 1e6 for group in profile.groups)
    assert flops == pytest.approx(2 * (2 * 128**3 + 128**2), rel=0.01)
    assert sum(group.gb_per_second * group.ms * 1e6 for group in profile.groups) == pytest.approx(
        6 * X.nbytes
    )
    for group in profile.groups:
        assert group.of_arithmetic_limit == pytest.approx(group.gflops / profile.peak_gflops)
        assert group.summary in str(profile)


def test_open_sizes_are_counted_as_they_are_in_the_call(tmp_path):
    tokens = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, s, 128"), np.float32)
    tt.compile(jax.jit(lambda x, w: x @ w), examples=[tokens, X]).save(tmp_path / "m.vmfb")
    profile = tt.load_compiled(tmp_path / "m.vmfb").profile(np.ones((3, 5, 128), np.float32), X)
    assert sum(group.gflops * group.ms * 1e6 for group in profile.groups) == pytest.approx(2 * 15 * 128**2)


@pytest.mark.slow
def test_the_command_names_what_is_left_to_iree(tt_schedule, tmp_path):
    (tmp_path / "p.mlir").write_text(str(tt.trace(layers, X, X)))
    (tmp_path / "none.py").write_text("import tt_transforms as tt\nnone = tt.schedule(lambda s: None)")
    finished = tt_schedule("run", tmp_path / "p.mlir", "-s", tmp_path / "none.py", "--profile", "--json")
    groups = json.loads(finished.out)["profile"]["groups"]
    assert groups and all(group["summary"].startswith("stock ops") and group["ms"] > 0 for group in groups)


def test_irees_workers_cannot_be_profiled():
    with pytest.raises(tt.UsageError, match="a profile needs"):
        tt.compile(layers, examples=[X, X], driver="local-task").profile(X, X)


def test_the_page_shows_the_profile():
    report = tt.explain(layers, examples=[X, X], profile=True)
    for shown in (str(report), report.html()):
        assert "Measured time" in shown and report.profile.groups[0].limit in shown
    assert report.fields()["profile"]["ms"] > 0
