"""The IEML1 track's references against independent solvers, and the method on simulated tests."""

import itertools
import json

import numpy as np
import pytest
import scipy.optimize
import scipy.special
import scipy.stats
import torch
from support import ROOT, reference

e_step = reference("m2pl-e-step", "m2pl_e_step")
m_step = reference("m2pl-m-step", "m2pl_m_step")
sigma_step = reference("m2pl-sigma-step", "m2pl_sigma_step")
heaviest_points = reference("m2pl-reduced-grid", "heaviest_points")
ieml1 = reference("ieml1", "ieml1")


def stored(slug):
    """Each stored case's name, and its arguments."""
    cases = json.loads((ROOT / "testcases" / slug / "cases.json").read_text("utf-8"))["cases"]
    assert cases
    for case in cases:
        inputs = case["input"].items()
        yield (
            case["name"],
            {k: torch.tensor(np.array(v)) if type(v) is list else v for k, v in inputs},
        )


def test_sigma_step_is_where_scipy_s_solver_ends_from_any_start():
    def correlations(entries):
        factor = np.eye(K)
        factor[np.tril_indices(K, -1)] = entries
        factor /= np.linalg.norm(factor, axis=1, keepdims=True)
        return factor @ factor.T

    def nll(entries):
        Sigma = correlations(entries)
        distances = (grid.T * np.linalg.solve(Sigma, grid.T)).sum(axis=0)
        return np.linalg.slogdet(Sigma)[1] + np.average(distances, weights=f)

    rng = np.random.default_rng(0)
    for name, inputs in stored("m2pl-sigma-step"):
        grid, f = inputs["grid"].numpy(), inputs["f"].numpy()
        K = grid.shape[1]
        for start in rng.normal(size=(2, K * (K - 1) // 2)):
            best = correlations(scipy.optimize.minimize(nll, start, tol=1e-6).x)
            np.testing.assert_allclose(sigma_step(**inputs), best, atol=1e-5, err_msg=name)


def test_no_fewer_points_hold_the_share_and_none_as_few_hold_more():
    small = [case for case in stored("m2pl-reduced-grid") if len(case[1]["f"]) <= 6]
    assert len(small) > 20
    for name, inputs in small:
        f, r = inputs["f"].tolist(), inputs["r"].tolist()
        weights = r + [people - right for people, right in zip(f, r, strict=True)]
        taken = [weights[number] for number in heaviest_points(**inputs)]
        fewer, as_many = (
            max(map(sum, itertools.combinations(weights, len(taken) - less))) for less in (1, 0)
        )
        assert fewer < inputs["share"] * sum(f) <= sum(taken), name
        assert sum(taken) == pytest.approx(as_many, rel=1e-12, abs=0), name
        assert taken == sorted(taken, reverse=True), name


def objective(inputs, fit, *, rescaled=False):
    """Return the statement's objective. If `rescaled`, the prior adds up to 1 over the grid."""
    Y, grid = inputs["Y"].numpy(), inputs["grid"].numpy()
    A, b, Sigma = (fit[key].numpy() for key in ("A", "b", "Sigma"))
    z = A @ grid.T + b[:, None]
    answers = scipy.special.log_expit((2 * Y[:, :, None] - 1) * z).sum(axis=1)
    prior = scipy.stats.multivariate_normal(cov=Sigma).logpdf(grid)
    if rescaled:
        prior = scipy.special.log_softmax(prior)
    return scipy.special.logsumexp(answers + prior, axis=1).sum() - inputs["lam"] * np.abs(A).sum()


def test_a_round_can_lower_the_objective_if_the_prior_is_rescaled():
    inputs = dict(stored("ieml1"))["six-rounds"]
    fifth, sixth = (ieml1(**inputs | {"rounds": rounds}) for rounds in (5, 6))
    assert objective(inputs, sixth, rescaled=True) < objective(inputs, fifth, rescaled=True) - 0.01


def test_ieml1_is_the_three_steps_in_turn_and_no_round_lowers_its_objective():
    for name, inputs in stored("ieml1"):
        Y, free, lam, grid, rounds = inputs.values()
        J, K = free.shape
        fit = {"A": free.double(), "b": torch.zeros(J).double(), "Sigma": torch.eye(K).double()}
        for _ in range(rounds):
            before, counts = objective(inputs, fit), e_step(Y, grid=grid, **fit)
            fit = m_step(grid, free=free, lam=lam, **counts)
            fit["Sigma"] = sigma_step(grid, counts["f"])
            assert objective(inputs, fit) > before, name
        torch.testing.assert_close(ieml1(**inputs), fit, atol=1e-6, rtol=0, msg=name)


@pytest.mark.parametrize("seed", range(3))
def test_ieml1_recovers_sparse_loadings_and_correlations(seed):
    rng = np.random.default_rng(seed)
    N, J, K = 2000, 21, 3

    # Fifteen items measure one trait, and six measure two.
    pattern = np.vstack([np.eye(K)] * 5 + [1 - np.eye(K)] * 2)
    A, b = pattern * rng.uniform(1, 2, (J, K)), rng.uniform(-1, 1, J)
    Sigma = np.array([[1, 0.4, -0.3], [0.4, 1, 0.1], [-0.3, 0.1, 1]])
    traits = rng.normal(size=(N, K)) @ np.linalg.cholesky(Sigma).T
    Y = torch.tensor(rng.logistic(size=(N, J)) < traits @ A.T + b).double()

    grid = torch.cartesian_prod(*[torch.linspace(-2.4, 2.4, 5, dtype=torch.float64)] * K)
    free = torch.ones(J, K, dtype=torch.bool)
    free[:K] = torch.eye(K, dtype=torch.bool)  # the first items say which trait is which
    sparse = ieml1(Y, free, 30.0, grid, 30)["A"]
    np.testing.assert_array_equal(sparse.abs() > 0.3, pattern > 0)
    assert (sparse[free & torch.tensor(pattern == 0)] == 0).double().mean() > 0.75

    # The penalty shrinks the loadings, so their sizes come from a second fit without it.
    fit = ieml1(Y, sparse.abs() > 0.3, 0.0, grid, 15)
    assert np.abs(fit["A"].numpy() - A)[pattern > 0].mean() < 0.15
    np.testing.assert_allclose(fit["b"], b, atol=0.25)
    np.testing.assert_allclose(fit["Sigma"], Sigma, atol=0.1)
    print(
        "FIG",
        np.abs(fit["A"].numpy() - A)[pattern > 0].mean(),
        np.abs(fit["Sigma"].numpy() - Sigma).max(),
    )
