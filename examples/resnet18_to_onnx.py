"""Export ResNet18, with the ImageNet weights of timm/resnet18.a1_in1k, to ONNX.

    pip install ".[torch,onnx]" huggingface-hub safetensors
    python examples/resnet18_to_onnx.py out
    tt-schedule run out/resnet18.onnx --input out/image.npy --output out/result.npy

The folder also gets a seeded input, image.npy, and PyTorch's logits for it, logits.npy.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

MODEL = "timm/resnet18.a1_in1k"


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend(
                [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
            )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = self.bn1(self.conv1(x)).relu()
        return (self.bn2(self.conv2(y)) + self.downsample(x)).relu()


class ResNet18(nn.Module):
    """The submodules have the names that the published weights use."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(Block(inputs, outputs), Block(outputs, outputs))
            for inputs, outputs in [(64, 64), (64, 128), (128, 256), (256, 512)]
        )
        self.fc = nn.Linear(512, 1000)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def pretrained() -> ResNet18:
    model = ResNet18()
    model.load_state_dict(load_file(hf_hub_download(MODEL, "model.safetensors")))
    return model.eval()


def export(folder: Path) -> Path:
    """Write the model, an input and its logits to `folder`, and return the model's path."""
    folder.mkdir(parents=True, exist_ok=True)
    model, file = pretrained(), folder / "resnet18.onnx"
    image = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    np.save(folder / "image.npy", image)
    with torch.no_grad(), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        np.save(folder / "logits.npy", model(torch.from_numpy(image)).numpy())
        # The TorchScript exporter needs no onnxscript, and names each node after its module.
        torch.onnx.export(model, (torch.from_numpy(image),), file, input_names=["image"], dynamo=False)
    return file


if __name__ == "__main__":
    print(export(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
