import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn

import tt_transforms as tt

NAMED = """
util.global private @w = #stream.parameter.named<"my scope"::"a::b"> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %w = util.global.load @w : tensor<4xf32>
  %y = arith.addf %x, %w : tensor<4xf32>
  return %y : tensor<4xf32>
}"""


def network():
    return nn.Sequential(nn.Linear(64, 512), nn.BatchNorm1d(512), nn.ReLU(), nn.Linear(512, 8)).eval()


def test_a_modules_weights_stay_in_their_file(tmp_path):
    model, x, file = network(), torch.randn(5, 64), tmp_path / "my weights.safetensors"
    save_file({f"renamed.{key}": value for key, value in model.state_dict().items()}, file)
    compiled = tt.compile(tt.load(model, x, weights=file), threads=1)
    assert len(compiled.binary) < model[0].weight.nbytes
    np.testing.assert_allclose(compiled(x), model(x).detach(), atol=1e-5)

    tuned = network()
    tuned[1].running_mean += 1
    file = tmp_path / "tuned.safetensors"
    save_file({f"renamed.{key}": value for key, value in tuned.state_dict().items()}, file)
    compiled.save(tmp_path / "model.vmfb")
    loaded = tt.load_compiled(tmp_path / "model.vmfb", weights=file)
    np.testing.assert_allclose(loaded(x), tuned(x).detach(), atol=1e-5)
    with pytest.raises(tt.Error, match=r"0\.weight has other values than renamed\.0\.weight"):
        tt.load(model, x, weights=file)

    report = tt.run(tt.load(model.to("meta"), x.to("meta"), weights=file), inputs=[x], threads=1)
    np.testing.assert_allclose(report.outputs[0], tuned(x).detach(), atol=1e-5)


def test_parameters_that_mlir_names_come_from_a_file(tmp_path, tt_schedule):
    file, x = tmp_path / "w.safetensors", np.ones(4, np.float32)
    save_file({"a::b": torch.arange(4.0)}, file)
    (tmp_path / "named.mlir").write_text(NAMED)
    linked = tt_schedule("import", tmp_path / "named.mlir", "--weights", file).out
    assert tt.compile(linked, threads=1)(x).tolist() == [1, 2, 3, 4]
    with pytest.raises(tt.UsageError, match="keeps weights such as a::b outside the IR"):
        tt.compile(NAMED, threads=1)(x)


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"a::b": torch.ones(4, dtype=torch.int32)}, "is 4xi32, but the program needs 4xf32"),
        ({"other": torch.ones(4)}, "has no weight named a::b"),
        (None, "cannot read the weights"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, tensors, message):
    if tensors:
        save_file(tensors, tmp_path / "w.safetensors")
    with pytest.raises(tt.Error, match=message):
        tt.load(NAMED, weights=tmp_path / "w.safetensors")
