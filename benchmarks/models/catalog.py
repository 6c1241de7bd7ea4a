"""The models, each as people hold it, with the inputs that it is timed on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from examples.generate_text import MODEL as SMOLLM
from examples.generate_text import Step, empty_cache

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PROMPT, CONTEXT = 128, 256


@dataclass(frozen=True)
class Setup:
    """`source` is a PyTorch module or an ONNX file, which we compile with its sizes left open."""

    source: Any
    inputs: Sequence[Any]
    tolerance: float = 1e-3
    """As a share of the largest value."""
    for_peers: "Callable[[], Setup] | None" = None
    """Loads the same work in the form that suits the peers, if that is another."""


class FirstResult(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, **settings: Any) -> None:
        super().__init__()
        self.model, self.settings = model, settings

    def forward(self, *inputs: Any) -> Any:
        return self.model(*inputs, **self.settings)[0]


def _text(batch: int, length: int) -> list[Any]:
    """Token ids, a mask that hides the last eighth, and segment ids."""
    ids = torch.randint(1000, 20000, (batch, length))
    return [ids, (torch.arange(length) < length - length // 8).long().repeat(batch, 1), torch.zeros_like(ids)]


def _minilm() -> Setup:
    return Setup(FirstResult(transformers.AutoModel.from_pretrained(MINILM)), _text(1, 128))


def _shipped(file: str, batch: int, length: int, tolerance: float = 1e-3) -> Setup:
    return Setup(
        Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")), _text(batch, length), tolerance
    )


def _smollm(dtype: Any) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(SMOLLM, dtype=dtype)


def _prefill() -> Setup:
    return Setup(FirstResult(_smollm(torch.float32), use_cache=False, logits_to_keep=1), _text(1, PROMPT)[:1])


class GrowingStep(torch.nn.Module):  # type: ignore[misc]
    """A step as the peers take it: the cache holds just the tokens so far, and a longer one is returned."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any, *past: Any) -> Any:
        present: list[Any] = []

        class Cache:
            def update(self, keys: Any, values: Any, layer: int, *args: Any, **kwargs: Any) -> Any:
                present.extend(torch.cat(pair, 2) for pair in zip(past[2 * layer :], (keys, values)))
                return present[-2:]

        seen = past[0].shape[2]
        mask, position = torch.ones(1, 1, 1, seen + 1, dtype=torch.bool), torch.tensor([[seen]])
        return self.model(tokens, mask, position, cache=Cache()).logits[0, 0], *present


def _decode() -> Setup:
    """One token after the prompt. We have the model's own bf16, and the peers f32."""
    model, (prompt, *_) = _smollm(torch.bfloat16), _text(1, PROMPT + 1)
    cache, last = empty_cache(model, CONTEXT), torch.tensor([0])
    Step(model)(prompt[:, :-1], torch.tensor(0), last, *cache)
    token, past = prompt[:, -1:].clone(), [each[:, :, :PROMPT].float().contiguous() for each in cache]

    def peers() -> Setup:
        return Setup(GrowingStep(_smollm(torch.float32)), [token, *past])

    return Setup(Step(model), [token, torch.tensor(PROMPT), last, *cache], 0.05, peers)


def _vision(load: Callable[[], Any]) -> Setup:
    return Setup(FirstResult(load().eval()), [torch.randn(1, 3, 224, 224)])


def _efficientnet_b0() -> Any:
    """Random weights, with batch norm's statistics taken from a batch so that values keep their size."""
    scale = {"width_coefficient": 1.0, "depth_coefficient": 1.0, "image_size": 224, "hidden_dim": 1280}
    model = transformers.EfficientNetForImageClassification(transformers.EfficientNetConfig(**scale))
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.reset_parameters()
            layer.momentum = None
    model.train()(torch.randn(2, 3, 224, 224))
    return model


def _convnext_tiny() -> Any:
    """Random weights."""
    return transformers.ConvNextForImageClassification(
        transformers.ConvNextConfig(layer_scale_init_value=0.1)
    )


MODELS: dict[str, Callable[[], Setup]] = {
    "minilm": _minilm,
    "minilm_onnx_1x128": partial(_shipped, "model.onnx", 1, 128),
    "minilm_onnx_8x32": partial(_shipped, "model.onnx", 8, 32),
    # A sum that differs in its last bit can round to another int8.
    "minilm_onnx_int8": partial(_shipped, "model_quantized.onnx", 1, 128, 0.1),
    "smollm2_prefill": _prefill,
    "smollm2_decode": _decode,
    "resnet50": partial(
        _vision, partial(transformers.AutoModelForImageClassification.from_pretrained, "microsoft/resnet-50")
    ),
    "dinov2_small": partial(
        _vision, partial(transformers.AutoModel.from_pretrained, "facebook/dinov2-small")
    ),
    "convnext_tiny": partial(_vision, _convnext_tiny),
    "efficientnet_b0": partial(_vision, _efficientnet_b0),
}
