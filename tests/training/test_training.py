import sys
from dataclasses import replace
from functools import partial
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pdffit.errors import FitError, InputError
from pdffit.measurements.covariance import chi2
from pdffit.results.resumable import changed_inputs
from pdffit.training.ensemble import replica_numbers, train_ensemble
from pdffit.training.module import Replicas, train
from pdffit.training.outcome import Outcome
from pdffit.training.replay import replayed
from pdffit.training.stopping import SettledStopping, Stopping
from pdffit.training.vetoes import PASSED, training_verdicts, veto_chi2, veto_shape_and_chi2
from pdffit.training.workers import Workers
from tests.small import build


@pytest.fixture
def module(small):
    def make(numbers, device="cpu", **training):
        settings = replace(small.config.training, **{"precision": 64, "epochs": 50} | training)
        problem = replace(small.problem, config=replace(small.config, training=settings))
        return Replicas(problem, list(numbers), device)

    return make


def verdicts(outcome, chi2, arcs, points, sigmas):
    """Those of method=published."""
    trained = training_verdicts(outcome, chi2, np.inf)
    return veto_shape_and_chi2(trained, chi2, points, sigmas, arcs, False)


def last_weights(replicas):
    train(replicas)
    return replicas.pdf.weights.detach().numpy()


def test_clipping_does_not_couple_replicas(module):
    alone, together = last_weights(module([3])), last_weights(module(range(1, 9)))
    np.testing.assert_allclose(alone[0], together[2], atol=1e-8)
    assert abs(alone - module([3]).pdf.weights.detach().numpy()).max() > 0.01


@pytest.mark.parametrize("epoch", [0, 100])
def test_a_nan_stays_in_its_replica(module, epoch):
    """In the reference that replica stops instead, since a batch's size sets its rounding."""
    clean, hurt = (module(range(1, 5), epochs=300, stopping="any_epoch") for _ in range(2))
    if epoch:
        train(clean, epoch), train(hurt, epoch)
    hurt.pdf.weights.data[1, 0] = torch.nan
    clean.stopping.last_epoch[1] = -1
    assert np.array_equal(last_weights(hurt), last_weights(clean))
    assert hurt.outcome.epochs[[0, 2, 3]].tolist() == [300] * 3
    assert hurt.outcome.diverged.tolist() == [False, True, False, False]


def test_a_replica_follows_from_its_number(module):
    first, second = module(range(1, 11), fraction=0.6), module(range(6, 11), fraction=0.6)
    for get in [
        lambda m: m.pdf.weights.detach(),
        lambda m: m.pdf.alpha,
        lambda m: m.pdf.sum_rules.moments,
        lambda m: m.outcome.targets,
        lambda m: m.outcome.trains_on,
    ]:
        np.testing.assert_array_equal(get(first)[6], get(second)[1])
        assert not np.array_equal(get(first)[6], get(first)[5])


@pytest.mark.parametrize(("patience", "last"), [(1, 3), (100, 102)])
def test_the_best_weights_are_kept(patience, last):
    weights = torch.zeros(1, 1)
    stopping = Stopping(weights, torch.tensor([10.0]), patience)
    for epoch, loss in enumerate([5.0, 2, 3, 4]):
        weights += 1
        stopping.update(
            torch.tensor(epoch), torch.tensor([[0, loss]]), torch.tensor([True]), weights
        )
    assert (
        stopping.best_weights.item(),
        stopping.best_epoch.item(),
        stopping.last_epoch.item(),
    ) == (2, 1, last)
    stopping.update(torch.tensor(last + 1), torch.zeros(1, 2), torch.tensor([True]), weights)
    assert stopping.best_epoch.item() == 1


def test_no_best_above_the_threshold_or_against_a_constraint():
    stopping = Stopping(torch.zeros(3, 1), torch.full((3,), 3.5), 10)
    stopping.update(
        torch.tensor(7),
        torch.tensor([[0, 4.0], [0, 1], [0, 1]]),
        torch.tensor([True, False, True]),
        torch.ones(3, 1),
    )
    assert stopping.best_epoch.tolist() == [-1, -1, 7]


def settled_after(losses, ceiling=torch.inf, threshold=torch.inf):
    """The weights are the epoch's number. An infinite validation loss marks a forbidden epoch."""
    stopping = SettledStopping(
        torch.zeros(1, 1), torch.tensor([threshold]), 100, torch.tensor([ceiling])
    )
    for epoch, pair in enumerate(torch.tensor(losses).unsqueeze(1)):
        weights = torch.full((1, 1), float(epoch))
        stopping.update(torch.tensor(epoch), pair, pair[:, 1].isfinite(), weights)
    return stopping


@pytest.mark.parametrize(
    ("losses", "kept"),
    [
        ([[50.0, 50], [30, 40], [35, 10]], 1),  # a step that leans towards the validation data
        ([[50.0, 50], [30, 40], [20, 50]], 2),  # a precise point converges
        ([[50.0, 50], [30, 40], [20, 50], [10, 60]], 2),  # the noise is being fitted
        ([[50.0, 50], [1, torch.inf], [30, 90]], 0),
    ],
)
def test_the_last_settled_epoch_near_the_lowest_validation_loss_is_kept(losses, kept):
    assert settled_after(losses).best_weights.item() == kept


def test_the_threshold_is_on_the_sum_of_both_losses():
    assert settled_after([[9.0, 2]], ceiling=10.0).best_epoch.item() == -1
    assert settled_after([[9.0, 2], [0, 9]], ceiling=10.0).best_epoch.item() == 1


def test_the_ceiling_is_the_threshold_on_the_central_data(small):
    problem, rng = small.problem, np.random.default_rng(0)
    targets, size = problem.targets(1), len(problem.covariance)
    off = problem.covariance.colour(rng.standard_normal(size))
    at_threshold = problem.cases[0].values + off * np.sqrt(3.5 / chi2(off, problem.covariance))
    both = size * chi2(at_threshold - targets, problem.covariance).sum()
    assert problem.mirrored_ceiling(targets, problem.sides(1)) == pytest.approx(both)


@pytest.mark.parametrize(
    ("now", "allowed", "best"), [(990.0, False, 0), (500.0, True, 0), (500.0, False, -1)]
)
def test_an_early_best_is_forgotten_while_the_replica_still_learns(now, allowed, best):
    stopping = settled_after([[1000.0, 1000]], threshold=2000.0)
    stopping.end_block(torch.full((1, 2), now), torch.full((1, 2), 200), torch.tensor([allowed]))
    assert stopping.best_epoch.item() == best
    assert stopping.best_loss.item() == (2000 if best < 0 else 1000)


def test_the_epoch_limit_is_the_number_of_steps(module):
    replicas = module([1, 2], epochs=3)
    assert train(replicas).epochs.tolist() == [3, 3]
    assert replicas.epoch == 3


def test_stopped_replicas_leave_the_batch_and_keep_their_verdict(module, small):
    replicas = module(range(1, 7), epochs=2500, patience=0.04)
    outcome = train(replicas)
    found = outcome.best_epoch >= 0
    assert found.any() and len(replicas.pdf.weights) < 6
    np.testing.assert_array_equal(
        outcome.epochs[found], np.minimum(outcome.best_epoch[found] + 101, 2500)
    )
    model = small.problem.parametrisation(range(1, 7))
    model.weights.data = torch.tensor(outcome.weights)
    assert not small.problem.constraints["positivity"](model().flatten(2))[found].any()


@pytest.mark.parametrize(
    ("name", "reference"),
    [("adam", torch.optim.Adam), ("nadam", partial(torch.optim.NAdam, momentum_decay=1))],
)
def test_the_steps_are_those_of_pytorch_with_the_settings_of_keras(module, name, reference):
    replicas, rng = module([1], optimiser=name), torch.Generator().manual_seed(0)
    weights = replicas.pdf.weights
    expected = weights.detach().clone().requires_grad_()
    optimiser = reference([expected], replicas.settings.learning_rate, eps=1e-7)
    for epoch in range(50):
        g = torch.randn(weights.shape, generator=rng, dtype=weights.dtype) * 10.0 ** -(epoch % 8)
        losses = torch.stack([weights * g, weights**2], dim=2).sum(dim=1)
        replicas.optimiser.step(replicas.pdf, losses, None, torch.tensor([epoch]))
        expected.grad = g * min(1, replicas.settings.clipnorm / g.norm())
        optimiser.step()
    torch.testing.assert_close(weights, expected)


def test_an_epoch_needs_no_values_on_the_host(module):
    """On the meta device, reading a value or mixing in a CPU tensor is an error."""
    replicas = module([1, 2]).to("meta")
    assert replayed(replicas.advance, [])()[0].is_meta


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cuda_agrees_with_the_cpu(module):
    np.testing.assert_allclose(
        last_weights(module([1, 2], "cuda")), last_weights(module([1, 2])), atol=1e-6
    )


def test_a_fit_of_one_point_sets_and_central_values():
    settings = {"data.sets": ["JLABE99_NC_3GEV_EN_G1F1RATIO"], "model.positivity": None}
    problem = build(
        training={"epochs": 1000, "patience": 1, "pseudodata": False}, **settings
    ).problem
    outcome = train(Replicas(problem, [1, 2]))
    assert np.all(outcome.targets == problem.cases[0].values)
    assert np.nanmin(outcome.curves, axis=1).max() < 1


def test_vetoes():
    count = 60
    chi2, arcs = 1 + 0.01 * np.sin(np.arange(count)), np.ones((count, 2))
    outcome = SimpleNamespace(
        best_epoch=np.ones(count),
        feasible=np.arange(count) != 0,
        diverged=np.arange(count) == 2,
    )
    outcome.best_epoch[:2] = -1
    chi2[3], chi2[4], chi2[5], arcs[6, 1] = 9, 1.2, 0.97, 5  # 4 hides behind 3; low is no fault
    assert verdicts(outcome, chi2, arcs, 100, 4).tolist() == [
        "broke positivity",
        "stayed above training.chi2_threshold",
        "diverged",
        *["had an outlying chi2"] * 2,
        PASSED,
        "had an outlying arc length",
        *[PASSED] * 53,
    ]


def test_a_bad_replica_is_vetoed_even_among_few():
    fine = {"best_epoch": np.ones(3), "feasible": np.ones(3, bool), "diverged": np.zeros(3, bool)}
    outcome = SimpleNamespace(**fine)
    verdict = verdicts(outcome, np.array([0.95, 1.4, 1.05]), np.ones((3, 1)), 951, 4)
    assert (verdict == PASSED).tolist() == [True, False, True]


def test_local_minima_cannot_hide_behind_their_own_spread():
    """One replica in ten lies 60 units of χ² above the others, which scatter by 9."""
    total = 860 + 9 * np.random.default_rng(0).standard_normal(20)
    total[:2] += 60
    verdict = veto_chi2(np.full(20, PASSED, object), total / 951, 951, 4)
    assert (verdict == PASSED).tolist() == [False] * 2 + [True] * 18


def test_the_tails_of_a_fit_to_one_point_are_not_vetoed():
    verdict = veto_chi2(np.full(5, PASSED, object), np.array([0.1, 0.2, 0.5, 1, 9]), 1, 4)
    assert (verdict == PASSED).all()


def test_a_hopeless_chi2_is_not_blamed_on_positivity():
    outcome = SimpleNamespace(
        best_epoch=np.full(2, -1), feasible=np.zeros(2, bool), diverged=np.zeros(2, bool)
    )
    assert training_verdicts(outcome, np.array([1.0, 1e7]), 3.5).tolist() == [
        "broke positivity",
        "stayed above training.chi2_threshold",
    ]


def test_spares_of_two_jobs_never_meet(small):
    first, second = (
        list(islice(replica_numbers(replace(small.config, first_replica=k)), 35)) for k in (1, 11)
    )
    assert first[:11] == [*range(1, 11), 1_000_001]
    assert len({*first, *second}) == 70


@pytest.mark.parametrize(("passing", "enough"), [(1, True), (2, True), (1000, False)])
def test_rounds_replace_vetoed_replicas_or_give_up(small, passing, enough):
    def judge(outcome):
        members = np.flatnonzero(outcome.numbers % passing == 0)[:20]
        return SimpleNamespace(members=members, trained=len(outcome.numbers))

    ensemble = train_ensemble(
        replace(small.config, replicas=20), lambda numbers: Outcome(*[np.array(numbers)] * 9), judge
    )
    assert (len(ensemble.members) == 20) == enough
    assert ensemble.trained == 22 if passing != 2 else 40 <= ensemble.trained < 60


def test_precise_data_raise_the_momentum(small, tmp_path):
    (tmp_path / "eic.csv").write_text("observable,target,x,Q2,value,stat\ng1,p,0.001,20,1,0.001")
    precise = {"extra_data": [tmp_path / "eic.csv"], "mhou": "none"}
    assert small.problem.momentum == 0.9
    assert build(**precise).problem.momentum > 0.99
    assert build(**precise, training={"momentum": 0.5}).problem.momentum == 0.5


def test_changed_kinematics_are_noticed_without_t0(tmp_path):
    def fingerprint(z):
        path = tmp_path / "mine.csv"
        path.write_text(f"observable,hadron,sqrt_s,z,value,stat\ndN/dz,pi+,91.2,{z},2,0.1")
        return build(
            "pion_nlo", **{"data.sets": [], "data.t0": None, "extra_data": [path]}
        ).setup.fingerprint

    assert changed_inputs(fingerprint(0.3), fingerprint(0.31)) == "theory predictions"


def test_the_cuts_on_z_are_named(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("observable,hadron,sqrt_s,z,value,stat\ndN/dz,pi+,91.2,0.95,2,0.1")
    with pytest.raises(InputError, match=r"data\.z_max.* leave no data points"):
        build("pion_nlo", **{"data.sets": [], "extra_data": [path]})


def test_a_bad_fit_keeps_its_widely_scattered_replicas():
    outcome = SimpleNamespace(
        best_epoch=np.ones(6), feasible=np.ones(6, bool), diverged=np.zeros(6, bool)
    )
    chi2 = np.array([4.0, 4.2, 4.4, 4.6, 4.9, 9])
    assert (verdicts(outcome, chi2, np.ones((6, 1)), 1000, 4) == PASSED).tolist() == [True] * 5 + [
        False
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(("number", "message"), [(15, "signal 15 .Terminated"), (9, "memory")])
def test_the_end_of_a_worker_is_explained(small, tmp_path, number, message):
    with Workers("cpu", 1, 1) as workers, pytest.raises(FitError, match=message):
        workers._processes[0].send_signal(number)
        workers.train(small.problem, [1], tmp_path)
