"""The host module and the report."""

import jax
import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import matmul, normal, run_in_kernels
from tt_transforms.targets.tensix.accounting import tiled_bytes
from workloads.programs import blur


def test_the_report_says_what_ran_and_what_is_estimated():
    report = tt.run(matmul, inputs=normal((40, 64), (64, 32)), target="p100")
    fields = report.fields()
    assert fields["ran_on"] == "Tenstorrent's functional simulator (p100)"
    assert fields["compulsory_dram_bytes"] == fields["dram_bytes"] == (4 + 2 + 2) * 4096
    assert (fields["host_device_bytes"], fields["host_rearranged_bytes"]) == (fields["dram_bytes"], 0)
    assert fields["estimated_us"] == pytest.approx(sum(fields["estimated_us_parts"].values()), abs=0.2)
    assert min(fields["estimated_us_parts"][part] for part in ("kernels", "transfers", "host")) > 0
    assert "estimate" in fields["estimated_us_note"]
    assert "(not measured)" in str(report)


def test_a_compiled_program_recovers_after_a_call_that_the_cpu_redid():
    (image,) = normal((1, 40, 40, 1))
    spoiled = image.copy()
    spoiled[0, 9, 9] = np.nan
    compiled = tt.compile(lambda x: blur(x, 3), examples=[image], target="n150")
    assert np.isnan(compiled(spoiled)).sum() == 9
    assert compiled.build.report()["host_flop_share"] == 1
    np.testing.assert_allclose(compiled(image), blur(image, 3), atol=1e-5)
    assert compiled.build.report()["host_flop_share"] == compiled.dispatches == 0


def test_the_data_format_is_the_payloads_own():
    inputs = [each.astype(ml_dtypes.bfloat16) for each in normal((40, 64), (64, 32), (32,))]
    (kernel,) = run_in_kernels(lambda x, w, b: jax.nn.relu(jax.numpy.dot(x, w) + b), inputs, tolerance=2e-2)[
        "kernels"
    ]
    assert kernel["data_format"] == "bf16"


def test_open_sizes_are_fixed_by_the_inputs():
    payload, (x, w, b) = "workloads/dyn_dense_relu.mlir", normal((5, 256), (256, 512), (512,))
    report = tt.run(payload, inputs=[x, w, b], target="n150")
    np.testing.assert_allclose(report.outputs[0], np.maximum(x @ w + b, 0), atol=1e-4)
    assert report.fields()["host_ops"] == []
    with pytest.raises(tt.UsageError, match=r"argument 0 .* has shape \(5, 9\)"):
        tt.kernels(payload, examples=[x[:, :9], w, b])
    with pytest.raises(tt.ScheduleError, match=r"(?s)some sizes are open.*--input"):
        tt.run(payload, target="n150")


@pytest.mark.parametrize(
    ("function", "dtype", "schedule", "words"),
    [
        (lambda x: x * x, np.int32, None, "do not compute in i32"),
        (lambda x: x.T, np.float32, None, "only moves data"),
        (lambda x: x * x, np.float32, tt.schedule(lambda s: None), "gives it no loop"),
    ],
)
def test_a_program_with_no_kernel_is_an_error(function, dtype, schedule, words):
    with pytest.raises(tt.ScheduleError, match=f"no op of .* becomes a kernel for n150: .*{words}"):
        tt.compile(function, schedule, examples=[np.ones((4, 5), dtype)], target="n150")


def test_a_python_for_the_card_needs_a_card():
    with pytest.raises(tt.UsageError, match="--device 0"):
        tt.run(matmul, inputs=normal((4, 4), (4, 4)), target="n150", tt_python="python")


@pytest.mark.parametrize(
    ("shape", "count"), [((), 1), ((70,), 3), ((250, 333), 88), ((1, 540, 960, 1), 510), ((1, 64, 64, 3), 12)]
)
def test_compulsory_tiles(shape, count):
    assert tiled_bytes(shape, "bf16") == count * 2048


def test_a_sum_of_no_terms_is_its_init():
    a, b, c = normal((4, 0), (0, 4), (4, 4))
    compiled = tt.compile(lambda a, b, c: (a @ b, c * c), examples=[a, b, c], target="n150")
    np.testing.assert_allclose(compiled(a, b, c), [np.zeros((4, 4)), c * c])
