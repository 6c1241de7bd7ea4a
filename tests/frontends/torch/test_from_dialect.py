import numpy as np
import pytest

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
