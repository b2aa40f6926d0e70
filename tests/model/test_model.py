from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.integrate import simpson
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from pdffit.compose import load_config
from pdffit.config import NetworkConfig
from pdffit.errors import InputError
from pdffit.measurements.covariance import Covariance, chi2
from pdffit.model.chi2 import Chi2
from pdffit.model.compression import Compressor, LowRank, smooth_prior
from pdffit.model.extrapolation import Extrapolated
from pdffit.model.form import Form
from pdffit.model.layers import FKLayer
from pdffit.model.network import Network
from pdffit.qcd.flavours import combination
from pdffit.qcd.grid import GRID
from pdffit.theory.beams import evolution
from pdffit.theory.fk import predict
from tests.small import build


@pytest.fixture(scope="module")
def published():
    return build(method="published")


def test_network_is_a_stack_of_dense_layers():
    network = Network(NetworkConfig([4], "tanh", "glorot_uniform"), 2, 3)
    parameters, inputs = torch.randn(2, 27, generator=torch.manual_seed(0)), torch.randn(2, 5)
    w1, b1, w2, b2 = parameters[1].split([8, 4, 12, 3])
    expected = w2.view(3, 4) @ torch.tanh(w1.view(4, 2) @ inputs + b1[:, None]) + b2[:, None]
    torch.testing.assert_close(network(parameters, inputs)[1], expected)


@pytest.mark.parametrize("initialiser", ["glorot_uniform", "glorot_normal"])
def test_glorot_variance(initialiser):
    network = Network(NetworkConfig([], "tanh", initialiser), 300, 100)
    parameters = network.initial(np.random.default_rng(0))
    assert parameters[:-100].var() == pytest.approx(2 / 400, rel=0.03)
    assert not parameters[-100:].any()


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_many_derivatives_at_once(activation):
    network, seed = (
        Network(NetworkConfig([4, 3], activation, "uniform"), 2, 3),
        torch.manual_seed(0),
    )
    parameters, inputs, rows = (
        torch.randn(*s, generator=seed) for s in [(2, 39), (2, 5), (2, 6, 3, 5)]
    )
    outputs = network(parameters.requires_grad_(), inputs)
    expected = [
        torch.autograd.grad(outputs, parameters, row, retain_graph=True)[0]
        for row in rows.unbind(1)
    ]
    torch.testing.assert_close(
        network.linearised(parameters.data, inputs)[1](rows), torch.stack(expected, 1)
    )


def test_hand_written_gradients():
    normal = np.random.default_rng(0).standard_normal
    forms = normal((3, 4, 4))
    tables = LowRank(
        [normal((6, 2)), normal((6, 1))], normal((12, 4)), forms + forms.mT, normal((4, 6))
    )
    xf = torch.tensor(normal((2, 2, 6)), requires_grad=True)
    assert torch.autograd.gradcheck(FKLayer(replace(tables, parts=tables)), xf)


@pytest.mark.parametrize(("least", "blocks"), [(150, 1), (1, 2)])
def test_each_side_inverts_its_own_block(monkeypatch, least, blocks):
    """Two groups of features, of which the first feeds two groups of correlated points."""
    monkeypatch.setattr("pdffit.model.chi2.LEAST_BLOCK", least)
    rng = np.random.default_rng(0)
    normal = rng.standard_normal
    loadings, root = (
        block_diag(normal((9, 2)), normal((5, 2))),
        block_diag(normal((4, 6)), *normal((2, 5, 7))),
    )
    targets, features = normal((2, 2, 14)), normal((2, 4))
    covariance, trains = root @ root.T, rng.random((2, 14)) < 0.6
    sides = np.stack([trains, ~trains], axis=1)
    layer = Chi2(
        [loadings, 2 * loadings],
        np.ones((2, 4)),
        Covariance.of(np.zeros(14), csr_array(root)),
        targets,
        sides,
    )
    residuals = ([[1], [2]] * features @ loadings.T)[:, None] - targets
    expected = [
        [m.sum() * chi2(r[m], covariance[np.ix_(m, m)]) for r, m in zip(*replica, strict=True)]
        for replica in zip(residuals, sides, strict=True)
    ]
    assert len(layer.blocks) == blocks
    np.testing.assert_allclose(layer(torch.tensor(features)), expected)
    squares = (layer.root() @ layer.centred(torch.tensor(features))[..., None]).square()
    np.testing.assert_allclose(squares.sum((1, 2)), np.array(expected)[:, 0])
    assert torch.autograd.gradcheck(layer, torch.tensor(features, requires_grad=True))


def test_sum_rules_hold_and_are_sampled(published):
    model = published.problem.parametrisation(range(1, 401))
    log_x = np.linspace(np.log(1e-4), 0, 501)
    a3, a8 = simpson(model.at(np.exp(log_x))[:, 2:4], x=log_x).T
    drawn = model.sum_rules.moments.numpy()[:, 2:4].T
    assert np.median(abs(np.array([a3, a8]) / drawn - 1), axis=1) == pytest.approx([0, 0], abs=1e-4)
    assert drawn.mean(axis=1) == pytest.approx([1.2756, 0.585], rel=0.05)
    assert drawn.std(axis=1) == pytest.approx([0.0013, 0.176], rel=0.12)
    assert 0.82 <= model.alpha[:, 1, 0].min() < 0.85 < 1.55 < model.alpha[:, 1, 0].max() <= 1.6


def test_sum_rules_hold_from_zero(small):
    model = small.problem.parametrisation(range(1, 21))
    log_x = np.concatenate([np.linspace(-200, -16, 400), np.linspace(-15.99, 0, 800)])
    moments = simpson(model.at(np.exp(log_x))[:, 2:4], x=log_x)
    np.testing.assert_allclose(moments, model.sum_rules.moments[:, 2:4], atol=3e-4)
    with torch.no_grad():
        np.testing.assert_allclose(model()[:, 0], model.at(GRID.x), atol=1e-12)


def test_a_sum_rule_from_zero_needs_an_integrable_power():
    with pytest.raises(InputError, match=r"model\.exponents\.T8\.alpha.*below 1"):
        load_config("quick", {"model.exponents.T8.alpha": [0.5, 1.2]})


def test_the_shapes_spread_the_gluon_below_the_data_alone(small):
    def spread(config):
        model = small.distribution.parametrisation(config, 0, range(1, 201), ())
        return model.at(np.array([1e-4, 0.2]))[:, 1].std(axis=0)

    model = small.config.model
    below, within = spread(model) / spread(replace(model, extrapolation=None))
    assert below > 3 and within == pytest.approx(1, abs=0.03)


def test_the_derivatives_of_the_shapes(small):
    model = small.problem.parametrisation([1, 2])
    rows = torch.randn(2, 3, 6, model.inputs.shape[1], generator=torch.manual_seed(0)).double()
    own, by_autograd = (
        linearised(model.form, model.weights.data, model.inputs)[1](rows)
        for linearised in (Extrapolated.linearised, Form.linearised)
    )
    torch.testing.assert_close(own, by_autograd)


def test_basis(small):
    distribution = small.distribution
    functions = np.array([combination(name) for name in distribution.basis])
    np.testing.assert_allclose(functions @ distribution.to_partons, np.eye(6), atol=1e-14)
    np.testing.assert_allclose(
        combination("V8") @ distribution.to_partons, np.eye(6)[4], atol=1e-14
    )


def test_a_penalty_belongs_to_its_replica(published):
    positivity, integrability = published.problem.constraints.values()
    xf = torch.zeros(3, 6, GRID.size, dtype=torch.float64)
    xf[0, 1] = torch.tensor(20 * (1 - GRID.x))
    assert (positivity(xf.flatten(1)[:, None]) > 0).tolist() == [True, False, False]
    assert integrability(xf.flatten(1)[:, None]).tolist() == pytest.approx([400, 0, 0], rel=1e-3)
    assert [positivity.multiplier(p) for p in (0, 0.5, 1)] == pytest.approx(
        [185, 185**0.5 * 1e5, 1e10]
    )


def test_bound_is_the_unpolarised_pdf_plus_its_error(published):
    source, bound = (
        published.theory.references["unpolarised"],
        published.problem.constraints["positivity"].bound.view(6, 20),
    )
    gluon = evolution("unpolarised", published.config.theory, source.q)(source.xf, 5.0)[
        :, 0
    ] @ GRID.at(0.1)
    error = np.linalg.norm(gluon[1::2] - gluon[2::2]) / 2 / 1.645
    assert bound[0, 10].item() == pytest.approx(gluon[0] + error, rel=1e-4)
    assert bound.min() == 1e-3


@pytest.mark.parametrize("tolerance", [0, 0.01, 1])
def test_compression_keeps_its_error_bound(small, tolerance):
    problem, to_partons = small.problem, small.distribution.to_partons
    prior = smooth_prior(GRID, small.distribution.envelopes())
    compress = Compressor(np.kron(to_partons, np.eye(GRID.size)), prior, 1, tolerance)
    low = compress(small.tables, problem.covariance)
    xf = np.random.default_rng(0).normal(size=(500, prior.shape[1])) @ prior.T
    size = len(problem.covariance)
    exact = predict(small.tables, to_partons @ xf.reshape(500, 6, -1), size)
    compressed = FKLayer(low)(torch.tensor(xf[:, None])).numpy() @ low.loadings.T
    assert (
        tolerance / 10
        <= size * chi2(exact - compressed, problem.covariance).mean()
        <= max(tolerance, 1e-5)
    )
