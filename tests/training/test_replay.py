from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
import torch
from scipy.special import erf
from torch.nn import functional as F

from pdffit.training import replay
from pdffit.training.module import Replicas, train
from pdffit.training.replay import replayed


@pytest.mark.parametrize("numpy", [replay.NUMPY, {}], ids=["as on a CPU", "as on a GPU"])
@pytest.mark.parametrize("optimiser", ["nadam", "lm"])
def test_replayed_epochs_are_the_epochs(small, monkeypatch, optimiser, numpy):
    monkeypatch.setattr(replay, "NUMPY", numpy)
    settings = replace(small.config.training, precision=64, optimiser=optimiser, chi2_threshold=1e9)
    problem = replace(small.problem, config=replace(small.config, training=settings))
    plain, recorded = Replicas(problem, [1, 2]), Replicas(problem, [1, 2])
    advance = replayed(recorded.advance, recorded.state_dict().values())
    assert advance != recorded.advance
    for epoch in (0, 1, 150, 151):
        plain.set_epoch(epoch), recorded.set_epoch(epoch)
        torch.testing.assert_close(advance(), plain.advance())
    torch.testing.assert_close(recorded.state_dict(), plain.state_dict())


class Sine(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sin()

    @staticmethod
    def backward(ctx, gradient):
        slope = torch.empty_like(gradient)
        np.cos(ctx.saved_tensors[0].detach().numpy(), out=slope.numpy())
        return gradient * slope


def gradient(function, x):
    return torch.autograd.grad(function(x := x.detach().requires_grad_()).square().sum(), x)[0]


FUNCTIONS = {
    "views": lambda x: x.view(2, 3).T.clone().unsqueeze_(0).mul_(2).reshape(-1)[1:],
    "keywords": lambda x: x.add(x, alpha=3).div(0.7, rounding_mode="floor"),
    "several results": lambda x: x.sort().values + x.topk(2).indices.sum(),
    "new tensors": lambda x: torch.ones(6).add_(x) * torch.arange(6),
    "types": lambda x: (x > 0) * x.double() + (3 * x).long() / 2,
    "complex": lambda x: (torch.complex(x, x * x).conj() * (1 + 2j)).abs(),
    "overflow": lambda x: x.sqrt() + x / 0,
    "a gradient": lambda x: torch.func.grad(lambda y: y.lgamma().prod())(x),
    "no result": lambda x: torch.linalg.solve(torch.eye(6) + x.outer(x), x),
    "a missing result": partial(gradient, lambda x: F.layer_norm(x * x, [6])),
    "a list of results": lambda x: torch.unbind_copy(x)[1],
    "a result beside a change": lambda x: F.rrelu(x),
    "a loss": lambda x: F.binary_cross_entropy(x.sigmoid(), x.cos().abs()),
    "strides": lambda x: F.batch_norm(x.view(1, 2, 3).permute(2, 1, 0), None, None, training=True),
    "a type that numpy lacks": lambda x: x.bfloat16() * 2,
    "a negative view": lambda x: torch.complex(x, x).conj().imag * x,
}
READERS = {
    "a branch": lambda x: x if x[0] > 0 else x * x,
    "a list": lambda x: x * x.tolist()[0],
    "a mask": lambda x: x[x > 0].sum(),
    "scipy": lambda x: torch.from_numpy(erf(x.numpy())),
    "a numpy number": lambda x: x * float(x.numpy()[0]),
    "an array": lambda x: x * float(np.asarray(x)[0]),
    "numpy in a backward": partial(gradient, Sine.apply),
    "dlpack": lambda x: x * float(np.from_dlpack(x)[0]),
    "text": lambda x: x * len(str(x)),
    "inference mode": torch.inference_mode()(lambda x: x.view(2, 3).T.reshape(-1).double()),
    "a sparse matrix": lambda x: torch.eye(6).to_sparse() @ x.view(6, 1),
    "a symbolic zero": partial(gradient, lambda x: x.sgn() * x),
}


@pytest.mark.parametrize("name", FUNCTIONS | READERS)
def test_whatever_a_form_computes_follows_its_input(name):
    function, rng = (FUNCTIONS | READERS)[name], torch.Generator().manual_seed(0)
    x = torch.ones(6)

    def on_x():
        return function(x)

    again = replayed(on_x, [])
    assert (again is on_x) == (name in READERS)
    for _ in range(4):
        x.normal_(generator=rng)
        torch.testing.assert_close(again(), function(x), equal_nan=True)


def test_recording_changes_nothing():
    count = torch.zeros(1)
    again = replayed(lambda: count.add_(1), [count])
    assert (count.item(), again().item(), again().item()) == (0, 1, 2)


def test_filling_a_cache_does_not_prevent_the_replay():
    """Else a resumed fit, whose cache is empty again, would round otherwise."""
    x, constant = torch.ones(2), cache(lambda: torch.tensor([1.0, 2]))

    def scaled():
        return x * constant()

    again = replayed(scaled, [])
    x.fill_(3)
    assert again is not scaled
    assert again().tolist() == [3, 6]


def test_training_goes_on_after_the_tensors_have_moved(small):
    """Lightning takes them off a GPU when it returns."""
    moved, unmoved = (Replicas(small.problem, [1]) for _ in range(2))
    train(moved, 100), train(moved.double().float(), 200), train(unmoved, 200)
    assert torch.equal(moved.pdf.weights, unmoved.pdf.weights)
