"""The statistical helpers, against SciPy's exact distributions."""

import numpy as np
import pytest
from scipy import stats

from grader import chance


def hits(count, trials):
    return np.arange(trials) < count


@pytest.mark.parametrize("trials", [1, 7, 60, 400])
@pytest.mark.parametrize("p", [0, 1e-4, 0.03, 0.5, 0.9, 1])
def test_the_exact_chance_of_a_false_alarm_is_under_the_bound(trials, p):
    refused = [count for count in range(trials + 1) if chance.wrong_rate(hits(count, trials), p)]
    for actual in np.clip([p - 1e-6, p, p + 1e-6], 0, 1):
        assert stats.binom.pmf(refused, trials, actual).sum() <= chance.FALSE_ALARM
    # And it is not idle: it refuses whatever is a thousand times less likely.
    law = [stats.binom(trials, each) for each in np.clip([p - 1e-6, p + 1e-6], 0, 1)]
    counts = np.arange(trials + 1)
    tails = np.minimum(law[0].cdf(counts), law[1].sf(counts - 1))
    assert set(counts[tails < chance.FALSE_ALARM / 1000]) <= set(refused)


def test_many_places_share_one_alarm():
    trials, places = 200, 500
    table = np.tile(hits(trials // 2, trials)[:, None], places)
    refused = []
    for count in range(trials + 1):
        table[:, 3] = hits(count, trials)
        if why := chance.wrong_rates(table, 0.5):
            refused.append(count)
            assert "at [3]" in why
    assert 0 < places * stats.binom.pmf(refused, trials, 0.5).sum() <= chance.FALSE_ALARM


def test_frequencies_keep_the_bound_over_every_outcome():
    trials, p = 60, [0.7, 0.25, 0.05]
    outcomes = [(a, b, trials - a - b) for a in range(trials + 1) for b in range(trials + 1 - a)]
    refused = [c for c in outcomes if chance.wrong_frequencies(np.repeat(np.arange(3), c), p)]
    assert 0 < stats.multinomial.pmf(refused, trials, p).sum() <= chance.FALSE_ALARM


@pytest.mark.parametrize("draws", [1, 30, 200, 5000])
def test_the_tail_test_keeps_the_bound_and_is_not_idle(draws):
    chances = np.sort(np.random.default_rng(0).dirichlet(np.ones(300)))[::-1]
    # The outcome depends only on the last id that is drawn, whose distribution is known exactly.
    within = chances.cumsum() ** draws
    refused = np.array([bool(chance.missing_tail([last] * draws, chances)) for last in range(300)])
    assert np.diff(within, prepend=0)[refused].sum() <= chance.FALSE_ALARM
    assert refused[within < chance.FALSE_ALARM / 1000].all()


def test_the_distribution_test_keeps_the_bound():
    count = 400
    for squeeze in np.linspace(0.7, 0.9, 41):
        values = squeeze * (np.arange(count) + 0.5) / count
        exact = stats.kstest(values, "uniform", method="exact").pvalue
        if chance.wrong_distribution(values, lambda x: x):
            assert exact <= chance.FALSE_ALARM
        else:
            assert exact > chance.FALSE_ALARM / 1000


def test_the_power_is_as_documented():
    for trials in (400, 4000):
        least = next(
            c for c in range(trials // 2, trials) if chance.wrong_rate(hits(c, trials), 0.5)
        )
        assert stats.binom.cdf(least - 1, trials, 0.5 + 6 / trials**0.5) < 1e-3


def test_each_helper_passes_right_draws_and_refuses_wrong_ones():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.2, 0.8, (5, 3))
    uniform = rng.random((500, 5, 3))
    for axis in (0, 1, 2):
        assert not chance.dependent(uniform < p, p, axis)
        assert chance.dependent(
            uniform.take([0], axis).repeat(uniform.shape[axis], axis) < p, p, axis
        )
    assert not chance.wrong_rates(uniform < p, p)
    assert not chance.wrong_mean(3 * uniform - 1, 0.5, -1, 2)
    assert chance.wrong_mean(3 * uniform**2 - 1, 0.5, -1, 2)
    assert chance.wrong_mean([np.nan], 0.5, 0, 1)
    assert not chance.wrong_distribution(rng.normal(size=4000), stats.norm.cdf)
    assert chance.wrong_distribution(rng.uniform(-1, 1, 4000), stats.norm.cdf)
    assert chance.wrong_distribution([np.nan], stats.norm.cdf)

    flat = np.full(200, 1 / 200)
    assert not chance.wrong_frequencies(rng.integers(200, size=(2000, 3)), flat)
    assert "other ids" in chance.wrong_frequencies(np.arange(2000) % 100, flat)
    assert "-1 was drawn" in chance.wrong_frequencies([0, -1], flat)
    with pytest.raises(ValueError, match="between 0 and 1"):
        chance.wrong_rate([True], 1.5)


def test_the_best_fit_is_the_true_rival_or_none():
    rng = np.random.default_rng(0)
    rivals = {"near": [0.6, 0.4, 0], "true": [0.5, 0.5, 0], "twin": [0.5, 0.5, 0], "nan": np.nan}
    named = [chance.best_fit(rng.multinomial(500, rivals["true"], 3), rivals) for _ in range(100)]
    assert set(named) == {"true"}
    assert chance.best_fit(rng.multinomial(500, [0.3, 0.7, 0], 3), rivals) is None
    assert chance.best_fit([250, 250, 1], rivals) is None
