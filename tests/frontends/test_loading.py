import codecs
import gc
import io
import sys
from pathlib import Path

import numpy as np
import pytest

from tt_transforms.errors import PayloadError, UsageError
from tt_transforms.frontends import linalg_text, load, trace
from tt_transforms.toolchain import iree_opt

SQUARE = """\
// The square of each element, à la StableHLO.
func.func @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = stablehlo.multiply %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
"""
SEQUENCE = """
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  transform.yield
}
"""
SCRIPT = f"module attributes {{transform.with_named_sequence}} {{{SEQUENCE}}}"
X = np.arange(4, dtype=np.float32)


def with_op(op):
    return SQUARE.replace("stablehlo.multiply %x, %x : tensor<4xf32>", op)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.mlir", SQUARE.encode()),
        ("windows.mlir", codecs.BOM_UTF8 + SQUARE.replace("\n", "\r\n").encode()),
        ("""-a "name", é {1}: $x's.txt""", SQUARE.encode()),
    ],
)
def test_files_as_people_save_them(name, content, tmp_path, check):
    (file := tmp_path / name).write_bytes(content)
    program = load(str(file))
    assert (program.entry.symbol, str(program.ops[0].location)) == ("square", f"{file}:3")
    check(program, [X], X * X)


def test_text_bytecode_and_standard_input(monkeypatch):
    bytecode = iree_opt(SQUARE.encode(), ["--emit-bytecode"])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(bytecode)))
    programs = [load(SQUARE), load(bytecode), load("-")]
    assert len({str(program) for program in programs}) == 1
    assert str(programs[0].ops[0].location) == "<text>:3"
    assert load(programs[0]) is programs[0]


def test_todays_tosa(check):
    check(load(with_op("tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>")), [X], np.exp(X))


def test_float64_stays():
    assert load(SQUARE.replace("f32", "f64")).outputs[0].type.dtype == np.float64


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + SCRIPT,
        f"module attributes {{transform.with_named_sequence}} {{\n{SQUARE}{SEQUENCE}}}",
        f"module {{ module @payload attributes {{tt.payload = 1}} {{\n{SQUARE}}}{SCRIPT}}}",
    ],
)
def test_an_attached_schedule_is_split_off(text):
    program = load(text)
    assert "@__transform_main" in program.attached and "@square" not in program.attached
    assert "transform" not in linalg_text(program)
    assert program.entry.symbol == "square"


def test_imported_text_keeps_its_tags():
    program = load(with_op('stablehlo.abs %x : tensor<4xf32> loc("size")'))
    assert load(linalg_text(program)).ops[0].tags == {"size": True}
    assert "loc(" not in linalg_text(load(SQUARE))


def doubling_calls(depth):
    signature = "(%x: tensor<4xf32>) -> tensor<4xf32>"
    call = "call @f{}({}) : (tensor<4xf32>) -> tensor<4xf32>".format
    return SQUARE.replace("@square", "@f0") + "".join(
        f"func.func @f{n + 1}{signature} {{\n%a = {call(n, '%x')}\n%b = {call(n, '%a')}\n"
        f"return %b : tensor<4xf32>}}"
        for n in range(depth)
    )


UNARY = ": (tensor<4xf32>) -> tensor<4xf32>"


@pytest.mark.parametrize(
    ("content", "message", "line"),
    [
        (with_op(f'"acme.square"(%x) {UNARY}'), "acme.square belongs to no dialect", 3),
        (with_op(f'"acme.square"(%x) {UNARY} loc("layer")'), r"acme.square \(layer\) belongs", 3),
        (with_op("acme.square %x : tensor<4xf32>"), "acme.square", 3),
        (with_op(f"stablehlo.custom_call @fft(%x) {UNARY}"), "stablehlo.custom_call", 3),
        (with_op("stablehlo.multiply %x, %z : tensor<4xf32>"), "undeclared SSA value", 3),
        (f"module @payload attributes {{tt.payload = 2}} {{\n{SQUARE}}}", "attached in format 2", 1),
        ("module {" * 80 + "}" * 80, "nested more than 64 deep", 1),
        (with_op(f"stablehlo.abs %x {{a = {'[' * 80 + ']' * 80}}} : tensor<4xf32>"), "attributes nested", 3),
        ("module {" * 100_000, "nested too deeply", None),
        (doubling_calls(30), "more than 500,000 ops", None),
        (SQUARE.encode("utf-16"), "UTF-16", None),
        (b"ML\xefR\x0dtruncated", "cannot read", None),
        (b" \r\n", "is empty", None),
        (SCRIPT, "only a transform script", None),
        ("// Nothing here.\n", "no public function", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_cause_and_the_line(content, message, line):
    with pytest.raises(PayloadError, match=message) as refusal:
        load(content)
    assert (refusal.value.at and refusal.value.at.line) == line


@pytest.mark.parametrize(("name", "message"), [("absent.mlir", "No such file"), (".", "Is a directory")])
def test_a_path_that_cannot_be_read(name, message, tmp_path):
    with pytest.raises(PayloadError, match=message):
        load(tmp_path / name)


def test_something_that_is_no_program():
    with pytest.raises(UsageError, match="cannot load a ndarray"):
        load(X)


def test_large_weights_wait_in_a_file_that_goes_with_the_program(check):
    weights = np.arange(5_000_000, dtype=np.float32).reshape(-1, 4)
    program = trace(lambda x: weights @ x, X)
    file = program.source
    assert isinstance(file, Path)
    check(program, [X], weights @ X)
    del program
    gc.collect()
    assert not file.exists()


def test_a_python_file_is_no_payload():
    with pytest.raises(PayloadError, match=r"(?s)is Python.*--schedule"):
        load(__file__)
