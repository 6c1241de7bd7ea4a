"""Schedule one dense layer of all-MiniLM-L6-v2 by hand, and leave the rest of the model to `auto`.

It checks the result against ONNX Runtime, and prints the time of each group:

    pip install ".[onnx]" huggingface_hub onnxruntime
    python examples/schedule_one_layer.py
"""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

import tt_transforms as tt


@tt.schedule
def one_layer(s, panel=16, rows=6):
    # Each part of an ONNX node's name is a tag. This node is /encoder/layer.0/intermediate/dense/MatMul.
    is_ours = tt.scheduling.where(attr="layer.0") & tt.scheduling.where(attr="intermediate")
    matmul = s.match(tt.contraction & is_ours).one()
    gelu = matmul.consumer()

    # With the matmul inside it, the bias and GELU are applied while each sum is still in a register.
    s.inline([matmul], into=gelu)
    gelu.subdivide({"x": panel})
    tasks = gelu.tile({"x": 4}, parallel=True)
    # The weights are constants, so their copy into panels can be made once, when the module loads.
    gelu.copy_to_local(1, at=tasks, layout="x k xi").hoist()
    gelu.vectorize({"y": rows, "xi": panel})

    tt.recipes.auto(s)


def main(length=32):
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    tokens = np.random.default_rng(0).integers(1000, 20000, (1, length))
    inputs = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }
    encoder = tt.compile(model, one_layer, shapes=[tokens.shape] * 3)
    [expected] = onnxruntime.InferenceSession(model).run(None, inputs)
    np.testing.assert_allclose(encoder(*inputs.values()), expected, atol=1e-4)
    print(encoder.profile(*inputs.values()).table())


if __name__ == "__main__":
    main()
