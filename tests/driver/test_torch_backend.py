import pytest
import torch
from torch import nn

import tt_transforms as tt


@pytest.fixture(autouse=True)
def _fresh_dynamo():
    torch.manual_seed(0)
    torch.compiler.reset()


def compiled(model, dynamic=None, **options):
    return torch.compile(model, backend="tt_transforms", dynamic=dynamic, options={"threads": 1, **options})


def network():
    model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Linear(32, 5))
    return model.eval()


def test_it_returns_tensors_and_follows_the_weights():
    model, x = network(), torch.randn(2, 3, 4, 4)
    fast = compiled(model)
    torch.testing.assert_close(fast(x), model(x))
    model[0].weight.data.mul_(2)
    torch.testing.assert_close(fast(x), model(x))
    with pytest.raises(tt.UsageError, match="computes no gradients"):
        fast(x).sum().backward()


def test_a_schedule_finds_layers_by_path_and_frozen_weights_as_constants():
    seen = []

    @tt.schedule
    def by_hand(s):
        (product,) = s.match("linalg.matmul", attr="4")
        seen.append(len(s.program.entry.arguments))
        product.tile((2, 5), parallel=True)

    model, x = network(), torch.randn(2, 3, 4, 4)
    fast = compiled(model, schedule=by_hand, freeze=True)
    with torch.no_grad():
        torch.testing.assert_close(fast(x), model(x))
        model.load_state_dict(network().state_dict())
        torch.testing.assert_close(fast(x), model(x))
    assert seen == [1, 1]


@pytest.mark.slow
def test_open_sizes_numbers_and_views():
    def scaled(x, shift, factor):
        return (x * factor + shift).bfloat16().sum(0), x.shape[0] * 2

    fast = compiled(scaled, dynamic=True)
    for rows, shift, factor in [(3, 4, 0.5), (9, -2, 0.5)]:
        x = torch.randn(rows, 6)
        torch.testing.assert_close(fast(x, shift, factor), scaled(x, shift, factor))


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.slow
def test_writes_reach_arguments_and_buffers(freeze):
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", torch.zeros(3))

        def forward(self, x):
            self.total += x[0]
            return x.mul_(2)[1]

    model, x = Counter(), torch.ones(2, 3)
    fast = compiled(model, freeze=freeze)
    fast(x)
    fast(x).zero_()
    assert (model.total.tolist(), x.tolist()) == ([3, 3, 3], [[4, 4, 4], [0, 0, 0]])


@pytest.mark.slow
def test_a_tensix_target_runs_on_the_simulator():
    model, x = nn.Sequential(nn.Linear(64, 32), nn.ReLU()).bfloat16(), torch.randn(32, 64).bfloat16()
    with torch.no_grad():
        torch.testing.assert_close(compiled(model, target="n150")(x), model(x), atol=0.03, rtol=0.02)


def test_an_unknown_option_is_named():
    with pytest.raises(Exception, match="there is no option 'shedule'"):
        compiled(torch.relu, shedule="auto")(torch.ones(3))
