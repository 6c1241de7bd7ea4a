import json

import tt_transforms as tt

SCHEDULE = """
import tt_transforms as tt

@tt.schedule
def dealt(s, grid=(1, 1)):
    tt.recipes.tensix_schedule(s, grid=grid)
"""
PAYLOAD = "workloads/matmul_128.mlir"


def test_the_cost_model_picks_the_larger_grid_and_the_file_uses_it(tt_schedule, tmp_path):
    (schedule := tmp_path / "dealt.py").write_text(SCHEDULE)
    output, database = tmp_path / "tuned.py", tmp_path / "trials.db"
    options = ["-s", schedule, "--try", "grid=[(4,4),(99,1)]", "--target=n150", "--database", database]
    done = tt_schedule("tune", PAYLOAD, *options, "--budget=600", "-o", output, "--json")
    report = json.loads(done.out)
    assert (done.status, report["method"], report["changes"]) == (0, "estimated", {"grid": "(4, 4)"})
    assert (report["trials"]["scored"], report["trials"]["refused"]) == (2, 1)
    estimate = sum(tt.kernels(PAYLOAD, output).estimate().values())
    assert abs(estimate - report["ms_after"] * 1e3) < 1e-6 < report["speedup"] - 1


def test_an_interrupt_says_how_to_resume_and_writes_nothing(tt_schedule, tmp_path, monkeypatch):
    def interrupted(*arguments, **keywords):
        raise KeyboardInterrupt

    monkeypatch.setattr("tt_transforms.tuning.tune", interrupted)
    done = tt_schedule("tune", PAYLOAD, "-o", tmp_path / "tuned.py")
    assert (done.status, done.out, list(tmp_path.iterdir())) == (130, "", [])
    assert "the same command resumes" in done.err


def test_a_transform_script_has_nothing_to_tune(tt_schedule, small_blur):
    done = tt_schedule("tune", small_blur, "-s", small_blur.with_name("schedule.mlir"))
    assert done.status == 2
    assert "has no knobs to tune" in done.err
