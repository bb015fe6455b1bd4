"""Functions of matrices, and solutions of differential equations, against numpy and closed forms."""

import numpy as np
import pytest
from helpers import model_of, verdict_of

from propriety_prover.maths.functions import Flow
from propriety_prover.numerics.density import log_kernel

X = np.array([[1, 0.5], [2, -1], [0.3, 4], [1, 1]])
W = np.array([1, -2, 0.5, 3])
HEAD = "data { matrix[4, 2] X; vector[4] w; } parameters { vector[2] b; real<lower=0> s; simplex[2] p; }"
Q, R = np.linalg.qr(X)
Q, R = Q * np.sign(np.diag(R)), R * np.sign(np.diag(R))[:, None]
GAPS = abs(W[:, None] - W)


def forward(b, s, p):
    mass = p * np.exp(X[0] * b)
    for row in X[1:]:
        mass = mass @ [p, [0.25, 0.75]] * np.exp(row * b)
    return np.log(mass.sum())


def matern52(r):
    return (1 + r + r * r / 3) * np.exp(-r)


VALUES = {
    "w' * qr_thin_Q(X) * b + sum(qr_thin_R(X) * b)": lambda b, s, p: W @ Q @ b + sum(R @ b),
    "w' * qr_Q(X)[, 1:2] * b + w' * qr_R(X) * b": lambda b, s, p: W @ Q @ b + W[:2] @ R @ b,
    "w[:3]' * csr_matrix_times_vector(3, 2, w[:3], {1, 2, 2}, {1, 3, 3, 4}, b)": lambda b, s, p: (
        W[:3] @ np.array([[1, -2], [0, 0], [0, 0.5]]) @ b
    ),
    "hmm_marginal(diag_pre_multiply(b, X'), [p', [0.25, 0.75]], p)": forward,
    "gp_matern32_cov(to_array_1d(w), 2, s)": lambda b, s, p: 4 * (1 + 3**0.5 * GAPS / s) * np.exp(-(3**0.5) * GAPS / s),
    "gp_matern52_cov(to_array_1d(w), s, 2)": lambda b, s, p: s * s * matern52(5**0.5 * GAPS / 2),
    "gp_periodic_cov(to_array_1d(w), 1, 2, s)": lambda b, s, p: np.exp(-(np.sin(np.pi * GAPS / s) ** 2) / 2),
    "w' * diag_matrix(w) * X * diag_matrix(b) * p": lambda b, s, p: W**2 @ X @ (b * p),
    "add_diag(X, b) .* X": lambda b, s, p: X[0, 0] * b[0] + X[1, 1] * b[1],
}


@pytest.mark.parametrize("value", VALUES)
def test_values(value):
    model, chance = model_of(f"{HEAD} model {{ target += {value}; }}", {"X": X, "w": W}), np.random.default_rng(2)
    points = [{"b": chance.normal(size=2), "s": chance.uniform(1, 2), "p": chance.dirichlet([1, 1])} for _ in range(3)]
    assert not model.remarks
    assert np.ptp([log_kernel(model, point) - np.sum(VALUES[value](**point)) for point in points]) < 1e-8


def test_a_regression_on_orthogonal_columns_is_proper():
    program = """data { matrix[4, 2] X; vector[4] w; } transformed data { matrix[4, 2] Q = qr_thin_Q(X) * sqrt(3); }
    parameters { vector[2] b; real<lower=0> s; } model { w ~ normal(Q * b, s); s ~ exponential(1); }"""
    assert verdict_of(program, {"X": X, "w": W}) == "proper"


SOLVED = """functions { vector slope(real t, vector z, real m) { CHECK return [m * z[1] + t]'; } }
parameters { real m; } model { m ~ normal(0, 1);
2 ~ lognormal(log(ode_rk45_tol(slope, [3]', 1, {4}, 1e-6, 1e-6, 99, m)[1, 1]), 1); }"""


def test_a_solution_is_a_flow_whose_last_state_is_time():
    model = model_of(SOLVED.replace("CHECK", ""))
    ((states, starts, rates, duration, wanted),) = (flow.args for flow in model.factors[1].kernel.atoms(Flow))
    assert (starts, duration, wanted) == ((3, 1), 3, 0)
    assert rates == (model.unknowns["m"].symbol * states[0] + states[1], 1)


def test_an_equation_that_may_reject_is_opaque():
    model = model_of(SOLVED.replace("CHECK", 'if (z[1] > 9) reject("large");'))
    assert not any(factor.kernel.has(Flow) for factor in model.factors)
    assert "may reject" in model.remarks[0]
