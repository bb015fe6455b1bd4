"""The kernel that is read, against scipy's densities and formulas written out here."""

import numpy as np
import pytest
from helpers import model_of
from scipy import special, stats
from scipy.stats import norm

from propriety_prover.numerics.density import log_kernel

X = np.array([[1, 0.5], [1, -1], [1, 2]])
y, x, k = np.array([0.7, 1.5, 3.2]), X[:, 1], np.array([0, 3, 0])
DATA = {"X": X, "y": y, "x": x, "k": k, "g": ["b", "a", "b"], "year": [2012, 2010, 2012], "c": [0, 1, 0]}
a, b, s, w, u = 0.4, -0.8, 1.3, 0.3, np.array([0.6, -1.1])
COV = np.array([[s**2, w * s], [w * s, 1]])
POINT = {"a": a, "b": b, "s": s, "w": w, "u": u, "N": 5, "q": [0.2, 0.8], "S": COV, "v": [[a, b], [w, s]]}
FLAT = {"a": "Flat", "b": "Flat", "s": "Flat(0, inf)", "w": "Flat(0, 1)", "u": "Flat"}


def garch():
    h = [1.0]
    for t in (1, 2):
        h.append(s + y[t - 1] ** 2 + w * h[-1])
    return norm.logpdf(y, 0, np.sqrt(h))


def moving_average():
    errors = [y[0] - a]
    for t in (1, 2):
        errors.append(y[t] - a - b * errors[-1])
    return norm.logpdf(errors)


CASES = [
    ("y ~ Normal(X @ u + a, var = s)", "uas", norm.logpdf(y, X @ u + a, s**0.5)),
    ("y[i] ~ Normal(sum(X[i, j] * u[j]), prec = s)", "us", norm.logpdf(y, X @ u, s**-0.5)),
    ("y[i] ~ Normal(X[i] @ u - X[i, :] @ u + b*X[i, 2], sd = 1)", "ub", norm.logpdf(y, b * x)),
    (
        "y ~ Normal(u[g] + u[g] * (x - mean(x))/sd(x), sd = 1)",
        "u",
        norm.logpdf(y, u[[1, 0, 1]] * (1 + (x - x.mean()) / x.std(ddof=1))),
    ),
    ("m[j] = a + s*u[j]\ny ~ Normal(m[year], sd = 1)", "asu", norm.logpdf(y, (a + s * u)[[1, 0, 1]])),
    (
        'y ~ Normal(a*(g == "a") + ifelse(x > 0, b*log(x), 1), sd = 1)',
        "ab",
        norm.logpdf(y, [b * np.log(0.5), a + 1, b * np.log(2)]),
    ),
    ("m[1] = 0\nm[j] = u[j - 1] for j in 2..3\ny ~ Normal(m, sd = 1)", "u", norm.logpdf(y, [0, *u])),
    ("y[2:3] ~ Normal(a*y[1:2], sd = 1)", "a", norm.logpdf(y[1:], a * y[:2])),
    (
        "y[t] ~ Normal(a*y[t - 1] + b*t, sd = 1) for t in 2..length(y)",
        "ab",
        norm.logpdf(y[1:], a * y[:2] + b * np.array([2, 3])),
    ),
    ("e = X @ u\nlikelihood exp(-sum(e[k1]^2 * u[1]) - u' @ X' @ X @ u)", "u", -(u[0] + 1) * (X @ u) ** 2),
    ("m[i] = sum(X[i, l] * u[l])\nlikelihood exp(-sum(m[l]^2))", "u", -((X @ u) ** 2)),
    ("log(m[i]) = a + b*x[i]\nk ~ Poisson(m)", "ab", stats.poisson.logpmf(k, np.exp(a + b * x))),
    ("c ~ Bernoulli(inv_cloglog(a*x))", "a", stats.bernoulli.logpmf([0, 1, 0], 1 - np.exp(-np.exp(a * x)))),
    ("y ~ Normal(a, sd = s) T[0, 4]", "as", stats.truncnorm.logpdf(y, -a / s, (4 - a) / s, a, s)),
    ("y ~ Gamma(2, scale = s) T[-1, 4]", "s", stats.gamma.logpdf(y, 2, scale=s) - stats.gamma.logcdf(4, 2, scale=s)),
    (
        "y ~ Censored(Weibull(w, s), right = c)",
        "ws",
        np.where([0, 1, 0], -((y / s) ** w), stats.weibull_min.logpdf(y, w, scale=s)),
    ),
    (
        "y ~ Censored(Normal(a, sd = 1), left = y < 1, right = y > 3)",
        "a",
        [norm.logcdf(0.7, a), norm.logpdf(1.5, a), norm.logsf(3.2, a)],
    ),
    ("y ~ Censored(Pareto(s + 1, w), right = y < 3)", "sw", stats.pareto.logpdf(3.2, w, scale=s + 1)),
    ("k ~ Censored(Poisson(s), right = c)", "s", [-s, stats.poisson.logsf(2, s), -s]),
    (
        "likelihood cdf(Exponential(rate = s), y) - cdf(Exponential(rate = s), x / 2)",
        "s",
        np.log(np.exp(-s * np.maximum(x / 2, 0)) - np.exp(-s * y)),
    ),
    ("y ~ w*Normal(a, sd = 1) + (1 - w)*Uniform(0, 2)", "wa", np.log(w * norm.pdf(y, a) + (1 - w) * (y < 2) / 2)),
    ("y ~ w*Normal(a, sd = 1) + (1 - w)*Uniform(0, s)", "was", np.log(w * norm.pdf(y, a) + (1 - w) * (y < s) / s)),
    (
        "y ~ sum(q[j] * Normal(u[j], sd = 1))\nq ~ Dirichlet([1, 1])",
        "u",
        np.log(0.2 * norm.pdf(y, u[0]) + 0.8 * norm.pdf(y, u[1])),
    ),
    (
        "k ~ w*Normal(a, sd = 1) + (1 - w)*LogNormal(0, sd = s)",
        "was",
        np.log(w * norm.pdf(k, a) + (1 - w) * stats.lognorm.pdf(k, s)),
    ),
    ("likelihood survival(LogNormal(0, sd = s), k)", "s", stats.lognorm.logsf(k, s)),
    ("k ~ w*PointMass(0) + (1 - w)*Poisson(s)", "ws", np.log(w * (k == 0) + (1 - w) * stats.poisson.pmf(k, s))),
    ("k ~ w*PointMass(0) + (1 - w)*Exponential(rate = s)", "ws", np.log([w, (1 - w) * s * np.exp(-3 * s), w])),
    (
        "k ~ w*PointMass(0) + (1 - w)*Truncated(Poisson(s), 1, inf)",
        "ws",
        np.log([w, (1 - w) * stats.poisson.pmf(3, s) / (1 - np.exp(-s)), w]),
    ),
    ("X ~ MvNormal([a, b], cov = [[s^2, w*s], [w*s, 1]])", "absw", stats.multivariate_normal.logpdf(X, [a, b], COV)),
    (
        "X[i] ~ MvNormal(a, prec = S)\nparam S: covariance\np(S) propto 1/det(S)",
        "a",
        [*stats.multivariate_normal.logpdf(X, [a, a], np.linalg.inv(COV)), -np.log(np.linalg.det(COV))],
    ),
    (
        "param a, b\n[a, b] ~ MvNormal(0, cov = diag([s, 2]) @ identity(2))",
        "s",
        norm.logpdf([a, b], 0, np.sqrt([s, 2])),
    ),
    (
        "y[i] ~ Normal(X[i] @ v[c[i] + 1], sd = 1)\nparam v[2, 2]\nv ~ Flat",
        "",
        norm.logpdf(y, [a + b * 0.5, w - s, a + 2 * b]),
    ),
    ("c + 1 ~ OrderedProbit(a*x, [b])", "ab", norm.logcdf((b - a * x) * [1, -1, 1])),
    ("g ~ Categorical(softmax([0, a]))", "a", np.log(special.softmax([0, a]))[[1, 0, 1]]),
    ("k ~ Binomial(N, w)\nN ~ Poisson(4)", "w", [*stats.binom.logpmf(k, 5, w), stats.poisson.logpmf(5, 4)]),
    ("h[1] = 1\nh[t] = s + y[t - 1]^2 + w*h[t - 1] for t in 2..3\ny ~ Normal(0, var = h)", "sw", garch()),
    ("m[1] = a\nm[t] = a + b*e[t - 1] for t in 2..3\ne = y - m\ny ~ Normal(m, sd = 1)", "ab", moving_average()),
    (
        "m[1] = 1\nm[2] = a\nm[t] = m[t - 1] + b*m[t - 2] for t in 3..3\ny ~ Normal(m, sd = 1)",
        "ab",
        norm.logpdf(y, [1, a, a + b]),
    ),
    ("1/s^2 ~ Gamma(3, rate = 2)", "", [stats.gamma.logpdf(s**-2, 3, scale=0.5), np.log(2 / s**3)]),
    ("log(s) ~ Normal(1, sd = 2)", "", stats.lognorm.logpdf(s, 2, scale=np.e)),
    ("logit(w) ~ Logistic(0, 1)", "", 0),
    ("p(s²) ∝ 1/s²", "", np.log(2 / s)),
    (
        "param s > 0\np(s) propto sqrt(s*trigamma(s) - 1) * exp(digamma(s))",
        "",
        [np.log(s * special.polygamma(1, s) - 1) / 2, special.digamma(s)],
    ),
    (
        "likelihood exp(-a^2 + 2^-1^2 - 8/4/2 + tanh(b) + log1p(s) + erf(a) + cos(b))",
        "abs",
        -(a**2) - 0.5 + np.tanh(b) + np.log1p(s) + special.erf(a) + np.cos(b),
    ),
    (
        "likelihood prod(s * exp(-s*y)) * s^max(k) * exp(-max(0, b)^1.5)",
        "sb",
        [*stats.expon.logpdf(y, scale=1 / s), 3 * np.log(s)],
    ),
    ("likelihood exp(sum(identity(3)[:, 1:2] @ u))", "u", u),
    ("likelihood prod(b^(2*k))", "b", 2 * k * np.log(-b)),
    ("likelihood indicator(b < a < 1) * s", "abs", np.log(s)),
    ("likelihood indicator(a < b)", "ab", -np.inf),
    ("likelihood exp(log(b)) * b", "b", -np.inf),
    ("param u[2]: ordered", "u", -np.inf),
    ("param a < b", "ab", -np.inf),
]


@pytest.mark.parametrize(("text", "flat", "expected"), CASES, ids=[case[0] for case in CASES])
def test_kernel(text, flat, expected):
    model = model_of("\n".join([text, *(f"{name} ~ {FLAT[name]}" for name in flat)]) + "\n", DATA)
    point = {name: POINT[name] for name in model.unknowns}
    assert log_kernel(model, point) == pytest.approx(np.sum(expected), abs=1e-10)
