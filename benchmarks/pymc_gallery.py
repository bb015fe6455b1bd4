"""The models of pymc_models.py, on made-up data. Each has a model-labelled verdict and a function that builds it."""

from collections.abc import Callable
from functools import partial

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt

GALLERY: dict[str, tuple[str, Callable[[], pm.Model]]] = {}
ordered = pm.distributions.transforms.ordered

N, noise = 24, np.random.default_rng(1)
x, z = noise.normal(size=N).round(2), noise.uniform(size=N).round(2)
X, g, h = np.column_stack([np.ones(N), x, z]), np.arange(N) // 6, np.arange(N) % 3
y = (0.5 * x + noise.normal(size=N)).round(3)
Y = np.column_stack([y, (y + noise.normal(size=N)).round(3)])
hit, hits, count = noise.binomial(1, 0.5, N), noise.binomial(6, 0.4, N), noise.poisson(np.exp(0.5 + 0.4 * x))
time, share, grade = np.exp(y).round(3), (1 / (1 + np.exp(-y))).round(3), np.digitize(y, [-0.7, 0, 0.7])
dose = np.array([0, 0.5, 1, 2, 4, 8])[np.arange(N) % 6]


def _built(statements: Callable[[], None]) -> pm.Model:
    with pm.Model() as model:
        statements()
    return model


def _labelled(verdict: str, statements: Callable[[], None]) -> None:
    GALLERY[statements.__name__] = (verdict, partial(_built, statements))


proper, improper = partial(_labelled, "proper"), partial(_labelled, "improper")


@proper
def robust_regression():
    pm.StudentT("y", nu=pm.Gamma("nu", 2, 0.1) + 1, mu=X @ pm.Flat("b", shape=3), sigma=pm.HalfFlat("s"), observed=y)


@proper
def varying_intercepts():
    a = pm.Normal("a", pm.Flat("mu"), pm.HalfCauchy("tau", 1), shape=4)
    pm.Normal("y", a[g] + pm.Flat("b") * x, pm.Exponential("s", 1), observed=y)


@proper
def correlated_slopes():
    chol, *_ = pm.LKJCholeskyCov("c", n=2, eta=2, sd_dist=pm.Exponential.dist(0.5))
    u = pt.dot(chol, pm.Normal("z", shape=(2, 4))).T
    pm.Normal("y", pm.Flat("a") + u[g, 0] + (pm.Flat("b") + u[g, 1]) * x, pm.HalfNormal("s"), observed=y)


@proper
def centred_slopes():
    chol, *_ = pm.LKJCholeskyCov("c", n=2, eta=2, sd_dist=pm.HalfNormal.dist(1))
    u = pm.MvNormal("u", pm.Normal("mu", shape=2), chol=chol, shape=(4, 2))
    pm.Normal("y", u[g, 0] + u[g, 1] * x, pm.HalfNormal("s"), observed=y)


@proper
def league():
    attack = pm.Normal("attack", 0, pm.HalfNormal("tau"), shape=4)
    pm.Poisson("goals", pt.exp(pm.Flat("home") + (attack - attack.mean())[g]), observed=count)


@proper
def zero_sum_cells():
    pm.Binomial(
        "k", 6, logit_p=pm.Flat("a") + pm.ZeroSumNormal("u", shape=(4, 3), n_zerosum_axes=2)[g, h], observed=hits
    )


@proper
def beta_binomial_hierarchy():
    ab = pm.HalfFlat("ab", shape=2)
    pm.Potential("prior", -2.5 * pt.log(ab.sum()))
    pm.Binomial("k", 6, pm.Beta("p", ab[0], ab[1], shape=N), observed=hits)


@improper
def beta_binomial_flat():
    pm.BetaBinomial("k", n=6, alpha=pm.HalfFlat("a"), beta=pm.HalfFlat("b"), observed=hits)


@proper
def switch_point():
    rate = pt.switch(
        pm.DiscreteUniform("t", 0, N) >= np.arange(N), pm.Exponential("early", 1), pm.Exponential("late", 1)
    )
    pm.Poisson("k", rate, observed=count)


@proper
def horseshoe():
    local, slab = pm.HalfStudentT("l", nu=5, sigma=1, shape=3), pm.InverseGamma("c2", 1, 1)
    tau = pm.HalfCauchy("tau", 1)
    b = pm.Normal("z", shape=3) * tau * local * pt.sqrt(slab / (slab + tau**2 * local**2))
    pm.Normal("y", X @ b, pm.HalfNormal("s"), observed=y)


@proper
def spike_and_slab():
    pm.Normal("y", X @ (pm.Bernoulli("on", 0.5, shape=3) * pm.Normal("b", shape=3)), pm.HalfNormal("s"), observed=y)


@proper
def hill_curve():
    effect = pm.Normal("top") / (1 + (dose / pm.LogNormal("half")) ** pm.HalfNormal("n"))
    pm.Normal("y", effect, pm.InverseGamma("s", 2, 1), observed=y)


@proper
def power_of_a_dose():
    pm.Normal("y", pt.exp(pm.HalfNormal("n") * pt.log(pm.Data("dose", dose))), 1, observed=y)


@improper
def saturation():
    pm.Normal("y", pm.Flat("top") * dose / (pm.HalfFlat("half") + dose), 1, observed=y)


@proper
def gaussian_mixture():
    mu = pm.Normal("mu", [-1, 1], 5, transform=ordered)
    pm.NormalMixture("y", pm.Dirichlet("w", np.ones(2)), mu, sigma=pm.InverseGamma("s", 2, 1, shape=2), observed=y)


@improper
def mixture_with_a_flat_mean():
    w = pm.Beta("w", 2, 2)
    pm.Mixture("y", [w, 1 - w], [pm.Normal.dist(pm.Flat("mu"), 1), pm.StudentT.dist(3)], observed=y)


@proper
def stick_breaking():
    v = pm.Beta("v", 1, pm.Gamma("alpha", 1, 1), shape=3)
    w = pt.concatenate([v, [1]]) * pt.concatenate([[1], pt.cumprod(1 - v)])
    pm.Mixture("k", w, pm.Poisson.dist(pm.Gamma("rate", 2, 1, shape=4)), observed=count)


@proper
def outliers_by_hand():
    mu, w = pm.Normal("a") + pm.Normal("b") * x, pm.Beta("w", 1, 5)
    parts = (
        pt.log1p(-w) + pm.logp(pm.Normal.dist(mu, 1), y),
        pt.log(w) + pm.logp(pm.Normal.dist(0, pm.LogNormal("s")), y),
    )
    pm.Potential("y", pt.logaddexp(*parts))


@proper
def weighted_likelihood():
    pm.Potential("y", (z + 0.5) * pm.logp(pm.Normal.dist(X @ pm.Flat("b", shape=3), pm.HalfNormal("s")), y))


@proper
def survival_by_hand():
    shape, scale = pm.Gamma("k", 2, 1), pt.exp(pm.Flat("a") + pm.Flat("b") * x)
    pm.Weibull("t", shape, scale[hit == 1], observed=time[hit == 1])
    pm.Potential("alive", -((time[hit == 0] / scale[hit == 0]) ** shape))


@proper
def tobit():
    pm.Censored(
        "y", pm.Normal.dist(X @ pm.Flat("b", shape=3), pm.HalfFlat("s")), lower=0, upper=None, observed=y.clip(0)
    )


@proper
def truncated_regression():
    pm.TruncatedNormal("t", pm.Normal("a") + pm.Normal("b") * x, pm.InverseGamma("s", 2, 1), lower=0, observed=time)


@proper
def hurdle_counts():
    pm.HurdlePoisson("k", pm.Beta("psi", 1, 1), pt.exp(pm.Normal("a") + pm.Normal("b") * x), observed=count)


@proper
def hurdle_costs():
    pm.HurdleLogNormal("t", pm.Beta("psi", 1, 1), mu=pm.Flat("a"), sigma=pm.HalfNormal("s"), observed=time * hit)


@proper
def ordered_logistic():
    pm.OrderedLogistic(
        "k", pm.Flat("b") * x, pm.Flat("cuts", shape=3, transform=ordered, initval=[-1, 0, 1]), observed=grade
    )


@proper
def ordered_probit():
    pm.OrderedProbit("k", pm.Flat("b") * x, pm.Normal("cuts", [-1, 0, 1], 2, transform=ordered), observed=grade)


@proper
def softmax_regression():
    eta = pt.concatenate([pt.zeros((N, 1)), X @ pm.Flat("b", shape=(3, 2))], axis=1)
    pm.Categorical("k", pm.math.softmax(eta, axis=1), observed=h)


@improper
def softmax_without_a_baseline():
    pm.Categorical("k", logit_p=X @ pm.Flat("b", shape=(3, 3)), observed=h)


@improper
def separation():
    pm.Bernoulli("k", pm.math.invlogit(X @ pm.Flat("b", shape=3)), observed=x > 0)


@proper
def item_response():
    pm.Bernoulli(
        "k",
        logit_p=pm.LogNormal("a", shape=3)[h] * (pm.Normal("t", shape=4)[g] - pm.Normal("d", shape=3)[h]),
        observed=hit,
    )


@proper
def factor_analysis():
    pm.Normal("y", pm.Normal("f", shape=(N, 1)) @ pm.Normal("w", shape=(1, 2)), pm.InverseGamma("s", 2, 1), observed=Y)


@proper
def missing_responses():
    pm.Normal("y", pm.Flat("a") + pm.Flat("b") * x, pm.HalfNormal("s"), observed=np.where(h + g == 1, np.nan, y))


@proper
def missing_covariates():
    imputed = pm.Normal("x", pm.Normal("m"), 1, observed=np.where(h + g == 1, np.nan, x))
    pm.Normal("y", pm.Normal("b") * imputed, pm.HalfNormal("s"), observed=y)


@proper
def autoregression():
    pm.AR(
        "y",
        pm.Flat("rho", shape=2),
        sigma=pm.HalfNormal("s"),
        constant=True,
        init_dist=pm.Normal.dist(0, 10),
        observed=y,
    )


@proper
def local_level():
    level = pm.GaussianRandomWalk("level", sigma=pm.HalfNormal("tau"), init_dist=pm.Normal.dist(0, 10), shape=N)
    pm.Normal("y", level, pm.HalfNormal("s"), observed=y)


@proper
def stochastic_volatility():
    level = pm.GaussianRandomWalk("level", sigma=pm.Exponential("tau", 10), init_dist=pm.Normal.dist(), shape=N)
    pm.StudentT("y", nu=pm.Exponential("nu", 0.1), lam=pt.exp(-2 * level), observed=y)


@proper
def seasonal_trend():
    waves = np.column_stack([f(np.arange(N) * np.pi / 3) for f in (np.sin, np.cos)])
    pm.Normal("y", (pm.Normal("a") + pm.Normal("b") * z) * (1 + waves @ pm.Normal("c", shape=2)), 1, observed=y)


@proper
def garch():
    omega, a = pm.InverseGamma("omega", 2, 1), pm.Uniform("a")
    pm.GARCH11("y", omega=omega, alpha_1=a, beta_1=(1 - a) * pm.Uniform("b"), initial_vol=1, observed=y)


@proper
def precision_matrix():
    pm.MvNormal("y", pm.Flat("mu", shape=2), tau=pm.Gamma("w", 2, 1) * np.array([[2, 0.5], [0.5, 1]]), observed=Y)


@proper
def covariance_from_numpy():
    pm.MvNormal("y", pm.Flat("mu", shape=3), cov=np.linalg.inv(X.T @ X), observed=y[:3])


@proper
def marginal_process():
    kernel = pm.HalfCauchy("a", 1) ** 2 * pm.gp.cov.Matern52(1, ls=pm.Gamma("l", 2, 1))
    pm.gp.Marginal(cov_func=kernel).marginal_likelihood("y", X=x[:8, None], y=y[:8], sigma=pm.HalfNormal("s"))


@proper
def latent_process():
    f = pm.gp.Latent(cov_func=pm.gp.cov.ExpQuad(1, ls=pm.Gamma("l", 2, 1))).prior("f", X=np.arange(8.0)[:, None])
    pm.Bernoulli("k", logit_p=f, observed=hit[:8])


@proper
def basis_process():
    process = pm.gp.HSGP(m=[6], c=1.5, cov_func=pm.HalfNormal("a") ** 2 * pm.gp.cov.ExpQuad(1, ls=pm.Gamma("l", 2, 1)))
    pm.Poisson("k", pt.exp(pm.Flat("mu") + process.prior("f", X=x[:, None])), observed=count)


@proper
def areal_counts():
    ring = np.roll(np.eye(4, dtype=int), 1, axis=0)
    pm.Poisson("k", pt.exp(pm.Flat("mu") + pm.HalfNormal("s") * pm.ICAR("u", W=ring + ring.T)[g]), observed=count)


@proper
def overdispersed_shares():
    shares = pm.Dirichlet("p", np.ones(3)) * pm.LogNormal("c")
    pm.DirichletMultinomial("k", n=6, a=shares, observed=[[1, 2, 3], [4, 0, 2], [2, 2, 2]])


@proper
def custom_law():
    pm.CustomDist("t", pm.Flat("a"), dist=lambda a, size: pt.exp(pm.Normal.dist(a, 1, size=size)), observed=time)


FRAME = pd.DataFrame({"y": y, "x": x, "z": z, "hit": hit, "hits": hits, "count": count, "time": time, "share": share})
FRAME = FRAME.assign(g=g.astype(str), h=h.astype(str), grade=pd.Categorical(grade, ordered=True), above=x > 0)
FRAME = FRAME.assign(size=6, spent=time * hit, status=np.where(hit, "none", "right"))
FLAT = {"common": bmb.Prior("Flat"), "Intercept": bmb.Prior("Flat")}


def _bambi(formula: str | bmb.Formula, family: str, options: dict) -> pm.Model:
    model = bmb.Model(formula, FRAME, family=family, **options)
    model.build()
    return model.backend.model


for name, verdict, formula, family, options in [
    ("gaussian", "proper", "y ~ x * h + scale(z)", "gaussian", {}),
    ("slopes", "proper", "y ~ x + (x | g) + (1 | h)", "gaussian", {}),
    ("centred", "proper", "y ~ x + (1 | g)", "gaussian", {"noncentered": False}),
    ("spline", "proper", "y ~ bs(x, df=4)", "gaussian", {}),
    ("process", "proper", "y ~ 0 + hsgp(x, m=6, c=1.5)", "gaussian", {}),
    ("distributional", "proper", bmb.Formula("y ~ x", "sigma ~ x"), "gaussian", {}),
    ("t", "proper", "y ~ x", "t", {}),
    ("quantile", "proper", "y ~ x", "asymmetriclaplace", {}),
    ("bernoulli", "proper", "hit ~ x + (1 | g)", "bernoulli", {}),
    ("probit", "proper", "hit ~ x", "bernoulli", {"link": "probit", "priors": FLAT}),
    ("cloglog", "proper", "hit ~ x", "bernoulli", {"link": "cloglog", "priors": FLAT}),
    ("binomial", "proper", "p(hits, size) ~ x", "binomial", {}),
    ("poisson", "proper", "count ~ x + offset(z)", "poisson", {"priors": FLAT}),
    ("negative_binomial", "proper", "count ~ x + (1 | g)", "negativebinomial", {}),
    ("zero_inflated", "proper", "count ~ x", "zero_inflated_poisson", {}),
    ("hurdle", "proper", "spent ~ x", "hurdle_gamma", {}),
    ("gamma", "proper", "time ~ x", "gamma", {"link": "log"}),
    ("wald", "proper", "time ~ x", "wald", {"link": "log"}),
    ("beta", "proper", "share ~ x", "beta", {}),
    ("angles", "proper", "z ~ x", "vonmises", {}),
    ("censored", "proper", "censored(time, status) ~ x", "weibull", {}),
    ("weighted", "proper", "weighted(y, z) ~ x", "gaussian", {}),
    ("categorical", "proper", "h ~ x", "categorical", {}),
    ("cumulative", "proper", "grade ~ x", "cumulative", {}),
    ("stopping_ratio", "proper", "grade ~ x", "sratio", {}),
    ("collinear", "improper", "y ~ x + I(2 * x)", "gaussian", {"priors": FLAT}),
    ("separated", "improper", "above ~ x", "bernoulli", {"priors": FLAT}),
]:
    GALLERY[f"bambi_{name}"] = (verdict, partial(_bambi, formula, family, options))
