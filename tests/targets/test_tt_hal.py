import json
import sys

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.driver import prepare, scheduled_program
from tt_transforms.toolchain import tool_path

ODD = "workloads/matmul_odd.mlir"


@pytest.fixture
def plugin(tmp_path):
    """Stands in for an iree-compile with the plugin: its "module" is what it was given."""
    file = tmp_path / "iree-compile"
    file.write_text(
        f"#!{sys.executable}\nimport json, sys\n"
        "print(json.dumps({'flags': sys.argv[2:], 'ir': open(sys.argv[1]).read()}))\n"
    )
    file.chmod(0o755)
    return file


@pytest.mark.parametrize(
    ("left", "right", "name", "padded"),
    [
        ((5, 33), (33, 64), "linalg.matmul", (32, 64, 64)),
        ((3, 40, 7), (3, 7, 2), "linalg.batch_matmul", (3, 64, 32, 32)),
        ((32, 64), (64, 32), "linalg.matmul", (32, 32, 64)),
    ],
)
def test_contractions_are_padded_but_stay_named_and_untiled(left, right, name, padded):
    rng = np.random.default_rng(0)
    a, b = (rng.standard_normal(shape, np.float32) for shape in (left, right))
    program = tt.trace(np.matmul, a, b)
    scheduled = scheduled_program(prepare(program, target="tt-hal"))
    (product,) = (op for op in scheduled.ops if op.kind == "contraction")
    assert (product.name, product.structured.extents, product.parent) == (name, padded, scheduled.entry)
    np.testing.assert_allclose(tt.evaluate(scheduled, a, b)[0], a @ b, atol=1e-5)


def test_run_checks_values_on_the_cpu_and_says_so():
    flags = ["--iree-hal-target-backends=tenstorrent", "--iree-tenstorrent-device-id", "n150"]
    a, b = np.random.default_rng(0).standard_normal((2, 20, 20), np.float32)
    report = tt.run(tt.trace(np.matmul, a, b), inputs=[a, b], target="tt-hal", flags=flags)
    np.testing.assert_allclose(report.outputs[0], a @ b, atol=1e-5)
    assert "standing in for the tt-iree plugin" in str(report)


def test_the_plugins_compiler_gets_its_flags_and_the_padded_program(tt_schedule, plugin, tmp_path):
    module, device = tmp_path / "out.vmfb", "--iree-tenstorrent-device-id=n150"
    done = tt_schedule("compile", ODD, "--target", "tt-hal", "--iree-compile", plugin, "-o", module, device)
    assert (done.status, done.err) == (0, "")
    given = json.loads(module.read_text())
    assert [flag for flag in given["flags"] if "tenstorrent" in flag] == [
        "--iree-hal-target-backends=tenstorrent",
        device,
    ]
    assert "tensor<256x352xf32>, tensor<352x128xf32>" in given["ir"]


@pytest.mark.parametrize("compiler", [None, tool_path("iree-compile")], ids=["none", "stock"])
def test_without_the_plugin_the_other_targets_are_named(compiler):
    with pytest.raises(tt.ToolError, match=r"(?s)needs the tt-iree plugin.*n150"):
        tt.compile(ODD, target="tt-hal", iree_compile=compiler)


def test_loops_are_refused(small_blur):
    with pytest.raises(tt.ScheduleError, match="tiles whole ops itself"):
        tt.emit("separable_blur", small_blur, "tt-hal")
