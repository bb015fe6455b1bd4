"""Conditions on symbolic sizes and ranks, held against the verdicts for data of those sizes."""

from itertools import product

import numpy as np
import pytest
import sympy as sp
from helpers import decision_of

from propriety_prover.maths.functions import Rank

TABLE = "data y[n, q]; s ~ LogFlat; a ~ Flat; t ~ Flat(0, inf); "
SAMPLES = "data y[n]; data v[q]; a ~ Flat; s ~ LogFlat; "
MODELS = [
    TABLE + "y[i, j] ~ Normal(u[i], sd = s); u ~ Normal(a, sd = t)",
    TABLE + "y[i, j] ~ Normal(a + u[i] - 2*w[j], sd = s); u ~ Normal(0, sd = t); w ~ Normal(0, sd = t)",
    TABLE + "y[i, j] ~ Normal(u[i] + w[j], sd = s); u ~ Normal(a, sd = t); w ~ Normal(a, sd = 1)",
    SAMPLES + "y ~ Normal(a, sd = s); v ~ Normal(a, sd = t); t ~ LogFlat",
    SAMPLES + "y ~ Normal(a, sd = s); v ~ Normal(a + b, sd = s); b ~ Flat",
    SAMPLES + "data x[n]; y ~ Normal(a + b*x + c*x^2, sd = s); v ~ Normal(a, sd = s); b, c ~ Flat",
    SAMPLES + "data x[q]; param u[q]; y ~ Normal(a, sd = 1); v ~ Normal(u, sd = s); u ~ Normal(a + b*x, sd = 1); "
    "b ~ Normal(0, sd = s)",
]


def holds(condition, sizes, arrays):
    def rank(*matrices):
        columns = [np.ones(sizes["n"]) if matrix == 1 else arrays[matrix.name] for matrix in matrices]
        return sp.Integer(np.linalg.matrix_rank(np.column_stack(columns)))

    numbers = {symbol: sizes[symbol.name] for symbol in condition.atoms(sp.Symbol) if symbol.name in sizes}
    return bool(condition.xreplace({term: rank(*term.args) for term in condition.atoms(Rank)}).xreplace(numbers))


@pytest.mark.parametrize("text", MODELS)
def test_conditions_agree_with_data(decide, text):
    decision, chance = decide(text), np.random.default_rng(0)
    for n, q in [(1, 2), (2, 1), (2, 2), (4, 1), (3, 2)]:
        sizes = {"n": n, "q": q}
        knowns = [known for known in decision.model.symbolic.values() if known.shape]
        data = {known.name: chance.normal(size=[sizes[k.name] for k in known.shape]).round(3) for known in knowns}
        verdict = decide(text, data).verdict
        claims = [holds(condition, sizes, data) for condition in (decision.proper_if, decision.improper_if)]
        assert claims == [verdict == "proper", verdict == "improper"], sizes


def test_indicators_of_groups_span_the_intercept(decide):
    # Flat on the sd, the effects need three groups, or two columns that do not sum to 1.
    decision = decide(
        "data y[n]; data Z[n, q]; y ~ Normal(a + Z @ u, sd = 1); u ~ Normal(0, sd = t); a ~ Flat; t ~ Flat(0, inf)"
    )
    assert decision.is_exact and decision.scope == "all_data"
    for q, last in product((2, 3), (1, 2)):
        design = np.eye(q)[np.arange(6) % q]
        design[-1] *= last
        assert holds(decision.proper_if, {"n": 6, "q": q}, {"Z": design}) == (q + last > 3)


def test_assumed_covariates_are_not_in_general_position(decide):
    text = "data y[n]; data X[n, p]; assume rank(X) < p; y ~ Normal(a + X @ b, sd = 1); a, b ~ Flat"
    assert decide(text).verdict == "improper"


def test_missing_outcomes_are_named():
    decision = decision_of(
        "data { int N; vector[N] x; array[N] int<lower=0, upper=1> y; } parameters { real a; real b; }"
        "model { y ~ bernoulli_logit(a + b*x); }"
    )
    assert decision.verdict == "undecided" and "all values of x, y" in decision.obstacles[0]
