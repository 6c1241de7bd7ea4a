import numpy as np
import pytest
from safetensors.numpy import save_file

import tt_transforms as tt

ROWS, MASK = "!torch.vtensor<[1,2,4,8],f32>", "!torch.vtensor<[4,4],i1>"
ATTENTION = f"""
func.func @attend(%x: {ROWS}, %mask: {MASK}) -> {ROWS} {{
  %zero = torch.constant.float 0.0
  %false = torch.constant.bool false
  %none = torch.constant.none
  %0 = torch.aten.scaled_dot_product_attention %x, %x, %x, %mask, %zero, %false, %none, %false
    : {ROWS}, {ROWS}, {ROWS}, {MASK}, !torch.float, !torch.bool, !torch.none, !torch.bool -> {ROWS}
    loc("block/attention")
  return %0 : {ROWS}
}}"""
IDS, TABLE = "!torch.vtensor<[?,?],si64>", "!torch.vtensor<[3],ui8>"
BYTES, FLAT, WIDE = (f"!torch.vtensor<{each}>" for each in ("[?,?],ui8", "[?],ui8", "[?],f64"))
LOOKUP = f"""
util.global private @table = dense<[50, -6, 7]> : tensor<3xi8>
func.func @main(%ids: {IDS}) -> ({WIDE}, {IDS}) {{
  %int0 = torch.constant.int 0
  %int1 = torch.constant.int 1
  %float64 = torch.constant.int 7
  %false = torch.constant.bool false
  %none = torch.constant.none
  %bits = util.global.load @table : tensor<3xi8>
  %table = torch_c.from_builtin_tensor %bits : tensor<3xi8> -> {TABLE}
  %indices = torch.prim.ListConstruct %ids : ({IDS}) -> !torch.list<vtensor>
  %found = torch.aten.index.Tensor %table, %indices : {TABLE}, !torch.list<vtensor> -> {BYTES}
  %rows = torch.aten.size.int %ids, %int0 : {IDS}, !torch.int -> !torch.int
  %columns = torch.aten.size.int %ids, %int1 : {IDS}, !torch.int -> !torch.int
  %count = torch.aten.mul.int %rows, %columns : !torch.int, !torch.int -> !torch.int
  %shape = torch.prim.ListConstruct %count : (!torch.int) -> !torch.list<int>
  %flat = torch.aten.view %found, %shape : {BYTES}, !torch.list<int> -> {FLAT}
  %wide = torch.aten.to.dtype %flat, %float64, %false, %false, %none
    : {FLAT}, !torch.int, !torch.bool, !torch.bool, !torch.none -> {WIDE}
  %halves = torch.aten.floor_divide.Scalar %ids, %columns : {IDS}, !torch.int -> {IDS}
  return %wide, %halves : {WIDE}, {IDS}
}}"""


def test_a_row_that_is_masked_whole_is_zero():
    program = tt.load(ATTENTION)
    assert program.entry.symbol == "attend"
    assert all("attention" in op.tags for op in program.ops if op.kind.name == "CONTRACTION")
    result = tt.compile(program, threads=1)(np.ones((1, 2, 4, 8), np.float32), np.tri(4, 4, -1, dtype=bool))
    np.testing.assert_allclose(result[0, 1, :, 0], [0, 1, 1, 1], rtol=1e-6)


@pytest.mark.slow
def test_bytes_are_unsigned_sizes_stay_open_and_indices_are_checked():
    kernel = tt.compile(LOOKUP, threads=1)
    for ids in (np.array([[1, -1, 0]]), np.array([[2], [1], [1], [-3]])):
        wide, halves = kernel(ids)
        assert wide.tolist() == np.array([50, 250, 7])[ids].ravel().tolist()
        assert halves.tolist() == (ids // ids.shape[1]).tolist()
    with pytest.raises(tt.Error, match="<text>:12: an index of index is out of range"):
        kernel(np.array([[3]]))


ROW, COUNT, FLAG = (f"!torch.vtensor<{each}>" for each in ("[3],f32", "[],si64", "[],i1"))
CLAMPED = f"""
func.func private @clamped(%x: {ROW}) -> {ROW} {{
  %low = torch.constant.int 0
  %high = torch.constant.int 9
  %y = torch.aten.clamp %x, %low, %high : {ROW}, !torch.int, !torch.int -> {ROW}
  return %y : {ROW}
}}"""
CONTROL = f"""{CLAMPED}
func.func @main(%x: {ROW}, %limit: {COUNT}, %which: {FLAG}) -> ({ROW}, {ROW}) {{
  %true = torch.constant.bool true
  %one = torch.constant.int 1
  %three = torch.constant.int 3
  %trips = torch.aten.Int.Tensor %limit : {COUNT} -> !torch.int
  %holds = torch.aten.Bool.Tensor %which : {FLAG} -> !torch.bool
  %open = torch.prim.Loop %trips, %true, init(%x) {{
  ^bb0(%i: !torch.int, %sum: {ROW}):
    %chosen = torch.prim.If %holds -> ({ROW}) {{
      %y = func.call @clamped(%x) : ({ROW}) -> {ROW}
      torch.prim.If.yield %y : {ROW}
    }} else {{
      torch.prim.If.yield %sum : {ROW}
    }}
    %more = torch.aten.add.Tensor %sum, %chosen, %one : {ROW}, {ROW}, !torch.int -> {ROW}
    torch.prim.Loop.condition %true, iter(%more : {ROW})
  }} : (!torch.int, !torch.bool, {ROW}) -> {ROW}
  %short = torch.prim.Loop %three, %true, init(%x) {{
  ^bb0(%i: !torch.int, %sum: {ROW}):
    %more = torch.aten.add.Scalar %sum, %i, %one : {ROW}, !torch.int, !torch.int -> {ROW}
    torch.prim.Loop.condition %true, iter(%more : {ROW})
  }} : (!torch.int, !torch.bool, {ROW}) -> {ROW}
  return %open, %short : {ROW}, {ROW}
}}"""
MUTABLE, PICKS = "!torch.tensor<[3],f32>", "!torch.vtensor<[3],si64>"
STATE = f"""{CLAMPED}
util.global private mutable @total = dense<1.0> : tensor<3xf32>
util.global private @table = #flow.parameter.named<"model"::"table"> : tensor<3xf32>
func.func @main(%ids: {PICKS}, %last: {MUTABLE}) -> {ROW} {{
  %zero = torch.constant.int 0
  %one = torch.constant.int 1
  %0 = util.global.load @table : tensor<3xf32>
  %table = torch_c.from_builtin_tensor %0 : tensor<3xf32> -> {ROW}
  %1 = util.global.load @total : tensor<3xf32>
  %total = torch_c.from_builtin_tensor %1 : tensor<3xf32> -> {ROW}
  %before = torch.copy.to_vtensor %last : {ROW}
  %found = torch.aten.index_select %table, %zero, %ids : {ROW}, !torch.int, {PICKS} -> {ROW}
  %more = torch.aten.add.Tensor %total, %found, %one : {ROW}, {ROW}, !torch.int -> {ROW}
  %2 = torch_c.to_builtin_tensor %more : {ROW} -> tensor<3xf32>
  util.global.store %2, @total : tensor<3xf32>
  torch.overwrite.tensor.contents %total overwrites %last : {ROW}, {MUTABLE}
  return %before : {ROW}
}}
func.func @peek() -> {ROW} {{
  %0 = util.global.load @total : tensor<3xf32>
  %total = torch_c.from_builtin_tensor %0 : tensor<3xf32> -> {ROW}
  %y = func.call @clamped(%total) : ({ROW}) -> {ROW}
  return %y : {ROW}
}}"""


def test_loops_branches_and_calls():
    kernel, x = tt.compile(CONTROL, threads=1), np.float32([np.nan, -2, 20])
    np.testing.assert_equal(kernel(x, np.int64(2), np.True_), (x + 2 * x.clip(0, 9), x + 3))
    np.testing.assert_equal(kernel(x, np.int64(3), np.False_)[0], 8 * x)


def test_state_named_parameters_and_mutable_arguments(tmp_path):
    save_file({"table": np.float32([10, 20, 30])}, tmp_path / "w.safetensors")
    program = tt.load(STATE, weights=tmp_path / "w.safetensors")
    assert [each.symbol for each in program.public_functions] == ["main", "peek"]
    kernel, last = tt.compile(program, threads=1), np.float32([7, 8, 9])
    returned = [kernel(np.array([2, 0, 0]), last).tolist() for _ in range(2)]
    assert (returned, last.tolist()) == ([[7, 8, 9], [1, 1, 1]], [31, 11, 11])
    with pytest.raises(tt.Error, match="out of range"):
        kernel(np.array([3, 0, 0]), last)


def test_only_an_op_that_iree_gets_wrong_is_refused():
    text = f"""func.func @main(%x: {ROW}, %n: !torch.int) -> {ROW} {{
      %y = torch.aten.clamp_min %x, %n : {ROW}, !torch.int -> {ROW}
      return %y : {ROW}
    }}"""
    with pytest.raises(tt.PayloadError, match=r":2: torch.aten.clamp_min can give wrong .* only tensors"):
        tt.load(text)
    assert tt.load(text.replace("clamp_min", "leaky_relu")).ops


def test_a_product_with_a_vector_which_iree_refuses():
    batch, rows = "!torch.vtensor<[2,1,4,3],f32>", "!torch.vtensor<[2,1,4],f32>"
    text = f"""func.func @main(%x: {batch}, %v: {ROW}) -> {rows} {{
      %y = torch.aten.matmul %x, %v : {batch}, {ROW} -> {rows}
      return %y : {rows}
    }}"""
    x, v = np.arange(24, dtype=np.float32).reshape(2, 1, 4, 3), np.float32([1, 2, 3])
    np.testing.assert_array_equal(tt.evaluate(tt.load(text), x, v)[0], x @ v)
