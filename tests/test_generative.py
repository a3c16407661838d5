"""The Generative track's references against torch and SciPy, and together as small models."""

import math
from itertools import pairwise

import pytest
import torch
import torch.nn.functional as F
from scipy import special, stats
from support import normal, reference
from torch.testing import assert_close

reparameterise = reference("reparameterise", "reparameterise")
gaussian_kl = reference("gaussian-kl", "gaussian_kl")
gan_losses = reference("gan-loss", "gan_losses")
q_sample = reference("diffusion-noising", "q_sample")
ddim_step = reference("ddim-step", "ddim_step")

EXACT = {"atol": 1e-12, "rtol": 1e-12}
BETAS = torch.linspace(1e-4, 0.02, 1000, dtype=torch.float64)
LEVELS = (1 - BETAS).cumprod(0)
CLEAN = torch.tensor(1, dtype=torch.float64)


def test_reparameterised_samples_follow_scipy_s_normal():
    mu = torch.full((100, 50), 3, dtype=torch.float64)
    z = reparameterise(mu, torch.full_like(mu, math.log(4)))
    assert stats.kstest(z.flatten().numpy(), stats.norm(3, 2).cdf).pvalue > 0.001


def test_gaussian_kl_is_the_integral_of_scipy_s_densities():
    mu, logvar = normal(2, 4, 5)
    encoded = stats.norm(mu.numpy(), (logvar / 2).exp().numpy())
    points, weights = special.roots_hermitenorm(5)  # Exact, as the integrand is a quadratic.
    z = encoded.mean() + encoded.std() * points[:, None, None]
    log_ratios = encoded.logpdf(z) - stats.norm.logpdf(z)
    total = weights @ log_ratios.sum((1, 2)) / weights.sum()
    assert gaussian_kl(mu, logvar).item() == pytest.approx(total / 4, rel=1e-12)


def test_gan_losses_are_torch_s_cross_entropies():
    real, fake = 5 * normal(3), 5 * normal(7)

    def cost(logits, label):
        return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, label))

    assert_close(gan_losses(real, fake), (cost(real, 1) + cost(fake, 0), cost(fake, 1)), **EXACT)


@pytest.mark.parametrize("rest", [(), (3,), (2, 3, 4)])
def test_one_jump_has_the_mean_and_variance_of_all_the_small_steps(rest):
    t, x0, noise = [999, 0, 250], normal(3, *rest), normal(3, *rest)
    noised = q_sample(x0, torch.tensor(t), noise, BETAS)
    for n, step in enumerate(t):
        scale, variance = 1, 0
        for beta in BETAS[: step + 1].tolist():
            scale, variance = scale * math.sqrt(1 - beta), variance * (1 - beta) + beta
        assert_close(noised[n], scale * x0[n] + math.sqrt(variance) * noise[n], **EXACT)


def test_a_ddim_step_with_the_true_noise_retraces_the_forward_process():
    x0, noise = normal(2, 2, 3, 4)
    late, early = (q_sample(x0, torch.tensor([t, t]), noise, BETAS) for t in (900, 100))
    assert_close(ddim_step(late, noise, LEVELS[900], LEVELS[100]), early, **EXACT)
    assert_close(ddim_step(late, noise, LEVELS[900], CLEAN), x0, **EXACT)


def test_the_elbo_finds_the_exact_posterior():
    """With z from N(0, 1) and x from N(z, 1 / 3), seeing x = 2 gives z from N(1.5, 1 / 4)."""
    code = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    for _ in range(100):
        mu, logvar = code[:, None, None].expand(2, 1000, 1)
        loss = 1.5 * (2 - reparameterise(mu, logvar)).square().mean() + gaussian_kl(mu, logvar)
        (gradient,) = torch.autograd.grad(loss, code)
        code = code - 0.2 * gradient
    assert code.tolist() == pytest.approx([1.5, math.log(1 / 4)], abs=0.06)


def test_ddim_with_the_best_predictor_turns_noise_into_the_data():
    """For data from N(2, 1 / 4), the expected noise in a noised sample has a closed form."""
    x, levels = normal(4000), [*LEVELS.flip(0)[::5], CLEAN]
    for level, previous in pairwise(levels):
        eps = (1 - level).sqrt() * (x - 2 * level.sqrt()) / (level / 4 + 1 - level)
        x = ddim_step(x, eps, level, previous)
    assert [x.mean().item(), x.std().item()] == pytest.approx([2, 0.5], abs=0.04)
