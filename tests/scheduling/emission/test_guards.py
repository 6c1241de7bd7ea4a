"""A script made for one payload and given another fails, or computes the new program."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from iree.compiler import ir

import tt_transforms as tt
from tests.scheduling.running import assert_close
from tests.targets.cpu.test_portable import STOCK
from tt_transforms import toolchain
from tt_transforms.frontends.walking import every_op
from tt_transforms.targets.job import Job

WORKLOADS = Path(__file__).parents[3] / "workloads"
T, V = "tensor<8x8xf32>", "tensor<8xf32>"
MAPS = """
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
"""
PARALLEL = 'iterator_types = ["parallel", "parallel"]'

DENSE = f"""{MAPS}
func.func @main(%a: {T}, %b: {T}, %c: {T}) -> ({T}, {T}) {{
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %bias = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : {V}
  %e = tensor.empty() : {T}
  %f = linalg.fill ins(%zero : f32) outs(%e : {T}) -> {T}
  %m = linalg.matmul ins(%a, %a : {T}, {T}) outs(%f : {T}) -> {T}
  %n = linalg.matmul ins(%b, %c : {T}, {T}) outs(%f : {T}) -> {T}
  %r = linalg.generic {{indexing_maps = [#id, #id, #column, #id], {PARALLEL}}}
      ins(%m, %n, %bias : {T}, {T}, {V}) outs(%e : {T}) {{
  ^bb0(%x: f32, %y: f32, %z: f32, %o: f32):
    %d = arith.subf %x, %y : f32
    %s = arith.mulf %d, %half : f32
    %i = linalg.index 0 : index
    %w = arith.index_cast %i : index to i32
    %g = arith.sitofp %w : i32 to f32
    %t = arith.subf %s, %g : f32
    %v = arith.subf %t, %z : f32
    linalg.yield %v : f32
  }} -> {T}
  return %r, %c : {T}, {T}
}}"""

ROWS = f"""{MAPS}
func.func @main(%a: {T}, %b: {T}, %c: {T}) -> {T} {{
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %p = tensor.pad %a low[1, 0] high[0, 1] {{
  ^bb0(%i: index, %j: index):
    tensor.yield %two : f32
  }} : {T} to tensor<9x9xf32>
  %s = tensor.extract_slice %p[0, 1] [8, 8] [1, 1] : tensor<9x9xf32> to {T}
  %v = tensor.empty() : {V}
  %f = linalg.fill ins(%one : f32) outs(%v : {V}) -> {V}
  %sum = linalg.generic {{indexing_maps = [#id, #id, #row], iterator_types = ["parallel", "reduction"]}}
      ins(%s, %b : {T}, {T}) outs(%f : {V}) {{
  ^bb0(%x: f32, %y: f32, %o: f32):
    %d = arith.subf %x, %y : f32
    %t = arith.addf %d, %o : f32
    linalg.yield %t : f32
  }} -> {V}
  %e = tensor.empty() : {T}
  %r = linalg.generic {{indexing_maps = [#id, #row, #id], {PARALLEL}}}
      ins(%b, %sum : {T}, {V}) outs(%e : {T}) {{
  ^bb0(%x: f32, %y: f32, %o: f32):
    %d = arith.subf %x, %y : f32
    linalg.yield %d : f32
  }} -> {T}
  return %r : {T}
}}"""

GATHER = f"""{MAPS}
func.func @main(%a: {T}, %b: {T}, %c: {T}) -> {T} {{
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %e = tensor.empty() : {T}
  %n = linalg.generic {{indexing_maps = [#id, #id], {PARALLEL}}} ins(%c : {T}) outs(%e : {T}) {{
  ^bb0(%x: f32, %o: f32):
    %v = arith.negf %x : f32
    linalg.yield %v : f32
  }} -> {T}
  %r = linalg.generic {{indexing_maps = [#id, #id, #id], {PARALLEL}}} ins(%a, %b : {T}, {T}) outs(%e : {T}) {{
  ^bb0(%x: f32, %y: f32, %o: f32):
    %j = linalg.index 1 : index
    %test = arith.cmpf olt, %x, %zero : f32
    %i = arith.select %test, %c1, %c5 : index
    %first = tensor.extract %b[%i, %j] : {T}
    %second = tensor.extract %n[%j, %i] : {T}
    %d = arith.subf %first, %second : f32
    %v = arith.subf %d, %y : f32
    linalg.yield %v : f32
  }} -> {T}
  return %r : {T}
}}"""
PAYLOADS = {"dense": DENSE, "rows": ROWS, "gather": GATHER}
INPUTS = list(np.random.default_rng(0).uniform(-1, 1, (3, 8, 8)).astype(np.float32))


@tt.schedule
def fused(s):
    *stages, last = s.match(tt.elementwise | tt.reduction | tt.contraction)
    loop = last.tile({"y": 4}, parallel=True)
    for stage in stages if len(stages) > 1 or stages[0].fact.kind == "reduction" else ():
        stage.compute_at(loop)


def edits(op: ir.Operation, scope: list[ir.Value]) -> Iterator:
    """Functions that each change one thing in an op."""

    def set_operands(changes):
        return lambda: [op.operands.__setitem__(n, value) for n, value in changes.items()]

    def set_attribute(name, value):
        return lambda: op.attributes.__setitem__(name, value)

    def rename(name):
        def edit():
            new = ir.Operation.create(name, [op.result.type], op.operands, ip=ir.InsertionPoint(op))
            op.result.replace_all_uses_with(new.result)

        return edit

    operands = list(op.operands)
    for n, old in enumerate(operands):
        yield from (set_operands({n: new}) for new in scope if new.type == old.type and new != old)
        for m, other in enumerate(operands[:n]):
            if other.type == old.type and other != old:
                yield set_operands({n: other, m: old})
    if op.name == "linalg.index":
        dim = op.attributes["dim"]
        yield set_attribute("dim", ir.IntegerAttr.get(dim.type, 1 - dim.value))
    elif op.name == "arith.constant":
        type_ = op.result.type
        other = {"f32": "3.0", "index": "2"}.get(str(type_), "dense<[8., 2., 3., 4., 5., 6., 7., 8.]>")
        yield set_attribute("value", ir.Attribute.parse(f"{other} : {type_}"))
    elif op.name == "linalg.generic":
        maps, swap = list(op.attributes["indexing_maps"]), ir.AffineMap.get_permutation([1, 0])
        for n, each in enumerate(maps[:-1]):
            swapped = ir.AffineMap.get(2, 0, [index.compose(swap) for index in each.value.results])
            yield set_attribute(
                "indexing_maps", ir.ArrayAttr.get([*maps[:n], ir.AffineMapAttr.get(swapped), *maps[n + 1 :]])
            )
    elif op.name == "tensor.extract_slice":
        yield set_attribute("static_offsets", ir.DenseI64ArrayAttr.get([1, 1]))
    elif op.name == "arith.subf":
        yield rename("arith.addf")


def visible(op: ir.Operation) -> list[ir.Value]:
    """The values that an op could read instead, but for those that hold nothing yet."""
    if op.name in ("func.func", "builtin.module"):
        return []
    before = list(op.block.operations)[: list(op.block.operations).index(op.opview)]
    arguments = list(op.block.arguments)[: -1 if op.parent.name == "linalg.generic" else None]
    made = [result for each in before if each.name != "tensor.empty" for result in each.results]
    return [*visible(op.parent), *arguments, *made]


def edited(text: str, choose) -> str:
    with ir.Context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        ops = every_op(module.operation)[1:]
        written = (op for op in ops if op.parent.name not in ("linalg.matmul", "linalg.fill"))
        choose([edit for op in written for edit in edits(op, visible(op))])()
        return str(module)


def check_fails_or_is_right(script: str, text: str) -> None:
    program = tt.load(text)
    try:
        Job(program, script).scheduled()
    except tt.ToolError as refusal:
        assert "this script was made for another payload" in refusal.stderr, text
    else:
        assert_close(tt.compile(program, script, verify=False)(*INPUTS), tt.evaluate(program, *INPUTS))


def is_defined(text: str) -> bool:
    """Some edits make a program that is not valid, or that reads an empty tensor."""
    try:
        module = ir.Module.parse(text, ir.Context())
    except ir.MLIRError:
        return False
    for op in every_op(module.operation):
        for number, value in enumerate(op.operands):
            is_empty = isinstance(value, ir.OpResult) and value.owner.name == "tensor.empty"
            if is_empty and (number + 1 < len(op.operands) or not op.name.startswith("linalg.")):
                return False
    return True


@pytest.mark.parametrize("schedule", ["auto", fused], ids=["auto", "fused"])
@pytest.mark.parametrize("name", PAYLOADS)
@pytest.mark.parametrize("share", [pytest.param(0.04, id="sample"), pytest.param(1, marks=pytest.mark.slow)])
def test_one_change_to_the_payload(name, schedule, share):
    text, counted = PAYLOADS[name], []
    script = tt.emit(schedule, text)
    assert_close(tt.compile(text, script, verify=False)(*INPUTS), tt.evaluate(tt.load(text), *INPUTS))
    edited(text, lambda found: counted.append(len(found)) or found[0])
    for number in random.Random(0).sample(range(counted[0]), max(3, int(share * counted[0]))):
        if is_defined(new := edited(text, lambda found, number=number: found[number])):
            check_fails_or_is_right(script, new)


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("dense", "subf %x, %y", "subf %y, %x", "op #3 was a linalg.generic with another body"),
        ("dense", "linalg.index 0", "linalg.index 1", "another body"),
        ("dense", "mulf %d, %half", "mulf %d, %d", "another body"),
        ("dense", "constant 0.5", "constant 0.25", "a constant differ"),
        ("dense", "constant 0.0", "constant 1.0", "op #0 read another constant, 0.000000e+00 : f32"),
        ("dense", "ins(%a, %a", "ins(%a, %b", "op #1 had other operands"),
        ("dense", "ins(%m, %n", "ins(%n, %m", "op #3 had other operands, or had them in another order"),
        ("dense", "#column, #id]", "#row, #id]", "other index maps"),
        ("dense", "return %r, %c", "return %r, %m", "now has another user"),
        ("gather", "8x8", "16x16", "of other sizes or types: "),
        ("gather", "subf %d, %y", "subf %y, %d", "another body"),
        ("gather", "extract %b[%i, %j]", "extract %b[%j, %i]", "another body"),
        ("gather", "extract %b[", "extract %a[", "had other operands"),
    ],
)
def test_the_refusal_says_what_differs(name, old, new, words):
    script = tt.emit(fused, PAYLOADS[name], portable=True)
    with pytest.raises(tt.ScheduleError, match="made for another payload") as caught:
        tt.apply(PAYLOADS[name].replace(old, new), script)
    assert words in str(caught.value)


def test_the_ops_are_the_same_whatever_the_device():
    """For a CPU, IREE would not move the last reshape above the widening."""
    text = """
    func.func @main(%x: tensor<2x2x16x8xbf16>, %y: tensor<4x8x16xf32>) -> tensor<4x16x16xf32> {
      %e = tensor.empty() : tensor<2x2x16x8xf32>
      %wide = linalg.generic {indexing_maps = [affine_map<(a, b, c, d) -> (a, b, c, d)>,
            affine_map<(a, b, c, d) -> (a, b, c, d)>],
          iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
          ins(%x : tensor<2x2x16x8xbf16>) outs(%e : tensor<2x2x16x8xf32>) {
      ^bb0(%a: bf16, %o: f32):
        %v = arith.extf %a : bf16 to f32
        linalg.yield %v : f32
      } -> tensor<2x2x16x8xf32>
      %flat = tensor.collapse_shape %wide [[0, 1], [2], [3]] : tensor<2x2x16x8xf32> into tensor<4x16x8xf32>
      %zero = arith.constant dense<0.0> : tensor<4x16x16xf32>
      %r = linalg.batch_matmul ins(%flat, %y : tensor<4x16x8xf32>, tensor<4x8x16xf32>)
          outs(%zero : tensor<4x16x16xf32>) -> tensor<4x16x16xf32>
      return %r : tensor<4x16x16xf32>
    }"""
    assert tt.compile(text, "auto", verify=True).dispatches


def test_a_body_may_capture_an_argument_that_no_abi_has_wrapped():
    both = tt.attach(GATHER, fused).encode()
    assert b"scf.forall" in toolchain.iree_opt(both, ["--transform-interpreter"])


def test_bodies_may_capture_several_arguments_of_a_loop():
    def gather(source, op):
        return f"""linalg.generic {{indexing_maps = [#id, #id], {PARALLEL}}}
            ins({source} : {T}) outs(%e : {T}) {{
        ^bb0(%x: f32, %o: f32):
          %j = linalg.index 1 : index
          %y = tensor.extract %carried[%i, %j] : {T}
          %v = {op} %x, %y : f32
          linalg.yield %v : f32
        }} -> {T}"""

    text = f"""{MAPS}
    func.func @main(%a: {T}, %b: {T}, %c: {T}) -> ({T}, {T}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %e = tensor.empty() : {T}
      %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%carried = %a, %other = %b) -> ({T}, {T}) {{
        %p = {gather("%other", "arith.subf")}
        %q = {gather("%c", "arith.mulf")}
        scf.yield %p, %q : {T}, {T}
      }}
      return %r#0, %r#1 : {T}, {T}
    }}"""
    script = tt.emit(
        lambda s: [op.annotate("seen") for op in s.match(name="linalg.generic")], text, portable=True
    )
    assert tt.apply(text, script).count("seen") == 2


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted(WORKLOADS.glob("*.mlir")), ids=lambda path: path.stem)
def test_a_script_fits_the_file_that_it_was_made_for(file):
    flags = [*STOCK, "--compile-to=preprocessing", "--emit-mlir-bytecode"]
    assert toolchain.iree_compile(file, flags, script=tt.emit("auto", file))
