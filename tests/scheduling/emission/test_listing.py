"""A script is worth reading, and its plain form needs nothing of IREE's."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from iree.compiler import ir

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import CPU, assert_close
from tt_transforms import toolchain
from tt_transforms.program import Program

ROOT = Path(__file__).parents[3]


def dense():
    p = Payload()
    product = p.matmul("mm", p.argument(21, 40), p.argument(40, 33))
    return p.text(p.elementwise("last", "math.absf", product)), p.inputs()


@pytest.mark.parametrize(
    "schedule", ["separable_blur", ROOT / "schedules/plain_matmul.py"], ids=["blur", "matmul"]
)
def test_the_steps_come_first(schedule):
    lines = tt.emit(schedule).splitlines()
    assert next(n for n, line in enumerate(lines) if "structured.tile_using" in line) < 30
    assert "@__transform_main" in next(line for line in lines if "named_sequence @" in line)


@tt.schedule
def every_kind_of_step(s):
    mm, last = s.match(attr="mm").one(), s.match(attr="last").one()
    mm.reorder("n m k")
    tiles = last.tile((8, 16), parallel=True)
    mm.compute_at(tiles)
    depth = mm.split("k", 6)
    depth.peel()
    mm.copy_to_local(1, at=depth)
    mm.annotate("format", "%tt.0")


def test_each_line_is_quoted_over_its_ops():
    lines = [
        line.strip()
        for line in every_kind_of_step.trace(tt.load(dense()[0]), CPU).script(finish=False).splitlines()
    ]

    def below(quote):
        start = next(
            n for n, line in enumerate(lines) if line.startswith("// test_listing.py:") and quote in line
        )
        ops = [line for line in lines[start:] if not line.startswith("//")]
        return "\n".join(ops[:4])

    assert "%elementwise2_tile, %y_x_loop = transform.structured.tile_using_forall" in below(
        "last.tile((8, 16)"
    )
    assert "fuse_into_containing_op %matmul1 into %y_x_loop" in below("mm.compute_at(tiles)")
    assert "%k_loop = transform.structured.tile_using_for %matmul1_tile" in below('mm.split("k", 6)')
    assert "@peel" in below("depth.peel()")
    assert below("mm.reorder(") and below("mm.copy_to_local(") and below("mm.annotate(")
    assert any('"%tt.0"' in line for line in lines if "param.constant" in line)


@pytest.mark.parametrize(
    "text", ["\r}", "\x0c\x1b[2J\u2028", "// ----- RUN: false", "expected-error {{x}}", "\\"]
)
def test_a_quoted_line_stays_text(text, tmp_path):
    file = tmp_path / "odd\nname.py"
    step = f"for mm in s.match(attr={text!r}, axes='m n k'): mm.split('m', 8)"
    source = f"def odd(s):\n    {step}  # {text.replace(chr(13), '')}\n"
    file.write_text(source, encoding="utf-8")
    script = tt.emit(f"{file}:odd")
    comments = [line for line in script.split("\n") if line.lstrip().startswith("//")]
    assert any("mm.split('m', 8)" in line for line in comments)
    assert all(line.isprintable() for line in comments)
    assert not any(word in line for line in comments for word in ("// -----", "RUN:", "expected-error"))
    ir.Module.parse(script, ir.Context())


def same_blur():
    """Both stages start from one fill, which stock fusion would take for the loop's own output."""
    image, result = "tensor<1x40x40x1xf32>", "tensor<1x40x40x1xf32>"
    stages = "".join(
        f"""
      %p{n} = tensor.pad %x{n} low[0, {n}, {1 - n}, 0] high[0, {n}, {1 - n}, 0] {{
      ^bb0(%n: index, %y: index, %x: index, %c: index):
        tensor.yield %zero : f32
      }} : {image} to tensor<1x{40 + 2 * n}x{42 - 2 * n}x1xf32>
      %x{n + 1} = linalg.depthwise_conv_2d_nhwc_hwc {"" if n else "{separable_blur}"}
          ins(%p{n}, %w{n} : tensor<1x{40 + 2 * n}x{42 - 2 * n}x1xf32>, tensor<{1 + 2 * n}x{3 - 2 * n}x1xf32>)
          outs(%f : {result}) -> {result}"""
        for n in (0, 1)
    )
    return f"""func.func @main(%x0: {image}, %w0: tensor<1x3x1xf32>, %w1: tensor<3x1x1xf32>) -> {result} {{
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : {result}
      %f = linalg.fill ins(%zero : f32) outs(%e : {result}) -> {result}{stages}
      return %x2 : {result}
    }}"""


PLAIN = {
    "matmul": (ROOT / "schedules/plain_matmul.py", dense()[0], False),
    "blur": (ROOT / "schedules/blur.py", same_blur(), False),
    "with a payload": (every_kind_of_step, dense()[0], True),
}


@pytest.mark.parametrize("tool", [toolchain.tool_path("iree-opt"), "mlir-opt"], ids=["iree-opt", "mlir-opt"])
@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_script_runs_in_upstream_mlir(name, tool, tmp_path):
    if not shutil.which(tool):
        pytest.skip("mlir-opt is not on the path")
    schedule, text, has_payload = PLAIN[name]
    script = tt.emit(schedule, text if has_payload else None, plain=True)
    assert "iree" not in script and "transform.util" not in script
    (tmp_path / "plain.mlir").write_text(script)
    flags = ["--transform-preload-library=transform-library-paths=plain.mlir", "--transform-interpreter"]
    run = subprocess.run(
        [tool, *flags, "--mlir-print-op-generic"], input=text, text=True, capture_output=True, cwd=tmp_path
    )
    assert not run.stderr
    scheduled, original = Program(ir.Module.parse(run.stdout, ir.Context())), tt.load(text)
    assert any(op.name == "scf.forall" for op in scheduled.root.walk())
    inputs = [np.random.default_rng(0).random(each.type.shape, np.float32) for each in original.inputs]
    assert_close(tt.evaluate(scheduled, *inputs), tt.evaluate(original, *inputs))


def test_a_step_that_upstream_lacks_is_refused_by_name():
    with pytest.raises(tt.ScheduleError, match=r"`pad` needs transform\.util") as caught:
        tt.emit(lambda s: s.match(attr="mm").one().pad((8, 8)), dense()[0], plain=True)
    assert caught.value.at.file == __file__
