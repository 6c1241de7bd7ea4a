import json
import sys

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.driver import prepare, scheduled_program
from tt_transforms.toolchain import tool_path

ODD = "workloads/matmul_odd.mlir"


def ones(*shapes, dtype=ml_dtypes.bfloat16):
    return [np.ones(shape, dtype) for shape in shapes]


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    file = tmp_path_factory.mktemp("payload") / "product.mlir"
    file.write_text(str(tt.load(jnp.matmul, *ones((64, 96), (96, 32)))))
    return file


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
    ("function", "examples"),
    [
        (jnp.matmul, ones((32, 64), (64, 96))),
        (jnp.add, ones((4, 256), (4, 256))),
        (lambda x: jnp.pad(x, 1), ones((2, 3, 4), dtype=np.float32)),
    ],
)
def test_what_the_plugin_takes_goes_to_it_unchanged(function, examples):
    program = tt.load(function, *examples)
    scheduled = scheduled_program(prepare(program, target="tt-hal"))
    assert [op.name for op in scheduled.ops] == [op.name for op in program.ops]
    report = tt.run(program, inputs=examples, target="tt-hal", flags=["--iree-tenstorrent-device-id", "n150"])
    np.testing.assert_array_equal(report.outputs[0], function(*examples))
    assert "standing in for the tt-iree plugin" in str(report)


@pytest.mark.parametrize(
    ("function", "examples", "words"),
    [
        (jnp.matmul, ones((32, 32), (32, 32), dtype=np.float32), "no plain f32 matmul"),
        (jnp.matmul, ones((5, 32), (32, 32)), "no rank-2 copy"),
        (jnp.matmul, ones((2, 32, 32), (2, 32, 32)), "rank-2 linalg.matmul"),
        (lambda a: jnp.matmul(a, a) @ a, ones((32, 32)), "one matmul in a function"),
        (lambda a: jnp.matmul(a, a) + a, ones((32, 32)), "runs only the matmul"),
        (jnp.add, ones((4, 5), (4, 5)), "multiple of 1,024"),
        (jnp.tanh, ones((32, 32)), "a bf16 matmul, a bf16 add and a rank-3 copy"),
        (lambda x: jnp.pad(x, 1), ones((3, 4)), "only rank-3"),
    ],
)
@pytest.mark.parametrize("command", [tt.apply, tt.compile])
def test_the_rest_is_refused_by_name(command, function, examples, words):
    with pytest.raises(tt.ScheduleError, match=f"(?s)no CPU fallback: .*{words}.*n150") as refusal:
        command(function, examples=examples, target="tt-hal")
    assert refusal.value.op


def test_the_plugins_compiler_gets_its_flags_and_the_program(tt_schedule, plugin, product, tmp_path):
    module, device = tmp_path / "out.vmfb", "--iree-tenstorrent-device-id=n150"
    command = "compile", "--target", "tt-hal", "--iree-compile", plugin, "-o", module, device
    assert (tt_schedule(*command[:1], ODD, *command[1:]).status, module.exists()) == (1, False)
    done = tt_schedule(*command[:1], product, *command[1:])
    assert (done.status, done.err) == (0, "")
    given = json.loads(module.read_text())
    assert [flag for flag in given["flags"] if "tenstorrent" in flag] == [
        "--iree-hal-target-backends=tenstorrent",
        device,
    ]
    assert "tensor<64x96xbf16>, tensor<96x32xbf16>" in given["ir"]


@pytest.mark.parametrize("compiler", [None, tool_path("iree-compile")], ids=["none", "stock"])
def test_without_the_plugin_the_other_targets_are_named(compiler, product):
    with pytest.raises(tt.ToolError, match=r"(?s)needs the tt-iree plugin.*n150"):
        tt.compile(product, target="tt-hal", iree_compile=compiler)


def test_loops_are_refused(small_blur):
    with pytest.raises(tt.ScheduleError, match="tiles whole ops itself"):
        tt.emit("separable_blur", small_blur, "tt-hal")
