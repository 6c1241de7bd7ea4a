import numpy as np
import pytest
import torch
from torch import nn

from tt_transforms import targets
from tt_transforms.errors import PayloadError, UsageError
from tt_transforms.frontends import load
from tt_transforms.program import Kind
from tt_transforms.recipes.auto import plan


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU())
        self.head = nn.Linear(16, 96)

    def forward(self, x):
        tokens = self.head(self.stem(x).flatten(2).mT)[:, None]
        return nn.functional.scaled_dot_product_attention(*tokens.chunk(3, -1), is_causal=True)


def test_a_module_keeps_its_values_paths_and_lines(check, normal):
    torch.manual_seed(0)
    model, (x,) = Network().eval(), normal((2, 3, 4, 5))
    program = load(model, x)
    with torch.no_grad():
        expected = model(torch.from_numpy(x))
    check(program, [x], expected)
    check(program, [x], expected, compiled=True)
    (convolution,) = [op for op in program.ops if op.kind == Kind.CONVOLUTION]
    assert set(convolution.tags) == {"stem", "stem.0"}
    assert str(convolution.location) == f"{__file__}:{Network.forward.__code__.co_firstlineno + 1}"
    assert convolution.operands[1].constant.shape == (16, 3, 3, 3)
    assert [list(op.tags) for op in program.ops if op.kind == Kind.CONTRACTION] == [["head"], [], []]


def test_attention_gives_zeros_for_a_row_that_is_masked_whole(check, normal):
    class Attention(nn.Module):
        def forward(self, query, key, mask):
            return nn.functional.scaled_dot_product_attention(query, key, key, mask, enable_gqa=True)

    arrays = [*normal((2, 4, 5, 8), (2, 2, 7, 8)), np.tri(5, 7, -1, dtype=bool)]
    check(load(Attention(), *arrays), arrays, Attention()(*map(torch.from_numpy, arrays)))


def test_a_module_in_float64_stays_so(check):
    model, x = nn.Linear(3, 2).double(), np.random.default_rng(0).random((4, 3))
    check(load(model, x), [x], model(torch.from_numpy(x)).detach(), tolerance=1e-12)


def test_a_module_in_training_mode_is_refused(normal):
    with pytest.raises(UsageError, match=r"stem\.1 is a BatchNorm2d in training mode"):
        load(Network(), *normal((2, 3, 4, 5)))


def test_a_wrong_example_names_the_users_line(normal):
    with pytest.raises(PayloadError, match="PyTorch cannot export Network") as refusal:
        load(Network().eval(), *normal((2, 7, 4, 5)))
    assert refusal.value.at.file == __file__


def test_a_dynamic_batch_is_pooled_by_a_reduction(check, normal):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5))
    batch = {0: torch.export.Dim("batch")}
    program = load(torch.export.export(model, (torch.zeros(2, 3, 6, 6),), dynamic_shapes=[batch]))
    assert not plan(program, targets.resolve("cpu")).left
    for x in normal((1, 3, 6, 6), (37, 3, 6, 6)):
        check(program, [x], model(torch.from_numpy(x)).detach())
