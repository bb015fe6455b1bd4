"""Rows that confine flat locations."""

import pytest
from bounds.trying import DATA, power_of, refuses, uses

CURVE = "\nk0 ~ LogNormal(0, sd = 1)\ns ~ LogFlat\n"


def test_confining_rows_give_back_one_power_of_the_scale_each():
    ((_, inference),) = uses("confine", DATA + "y ~ Normal(a + b*x + exp(-k0*x), sd = s)\na, b ~ Flat" + CURVE)
    assert power_of("s", inference) == 2 - 4


@pytest.mark.parametrize(
    ("likelihood", "is_proved"),
    [
        ("k ~ NegBinomial(exp(a + b*x), phi)", True),
        ("data c = [0, 0, 0, 7]\nc ~ NegBinomial(exp(a + b*x), phi)", False),
        ("data z = [0, 1, 2, 1]\nk ~ NegBinomial(exp(a + b*z), phi)", False),
        ("k ~ NegBinomial(exp(a + b*x), phi*exp(b))", False),
        ("k ~ NegBinomial(exp(a + phi*b*x), 1)", False),
        ("k ~ Binomial(8, Phi(a + b*x + phi))", True),
        ("k ~ Binomial(7, Phi(a + b*x + phi))", False),
        ("k ~ 0.5*PointMass(0) + 0.5*Poisson(phi*exp(a + b*x))", True),
    ],
)
def test_confining_rows_must_be_integrable_and_of_full_rank(likelihood, is_proved):
    found = uses("confine", DATA + likelihood + "\na, b ~ Flat\nphi ~ HalfCauchy(1)")
    assert any(witness["locations"] == ["a", "b"] for witness, _ in found) == is_proved


@pytest.mark.parametrize(
    ("outcomes", "is_proved"),
    [("[0, 1, 0, 1, 1, 1]", True), ("[0, 0, 1, 0, 1, 1]", False), ("[0, 0, 0, 1, 1, 1]", False)],
)
def test_binary_rows_confine_only_if_they_overlap_whatever_the_effects_are(outcomes, is_proved):
    text = f"""
        data x = [0, 1, 2, 0, 1, 2]
        data g = [1, 1, 1, 2, 2, 2]
        data y = {outcomes}
        y ~ Bernoulli(inv_logit(a + b*x + u[g]^3))
        a, b ~ Flat
        u ~ Cauchy(0, 1)
    """
    assert bool(uses("confine", text)) == is_proved


def test_a_zero_count_does_not_confine():
    text = DATA + "k ~ NegBinomial(exp(a + b*x), phi)\na, b ~ Flat\nphi ~ HalfCauchy(1)"
    ((witness, _),) = uses("confine", text)
    for rows in ([0, 1], [1, 1], [1, -1], [1], [1, 2, 3]):
        assert refuses("confine", text, {**witness, "rows": [{"factor": 0, "numbers": rows}]})


def test_only_effects_on_the_whole_line_can_be_shifted():
    text = DATA + "k[i] ~ Poisson(exp(u[i]))\nu[i] ~ Cauchy(m, 1)\nm ~ Flat\n"
    ((_, inference),) = uses("decentre", text)
    assert "m" in inference.subgoals[0].factors[0].names
    assert not uses("decentre", text + "param u[4] > 0")


ERRORS = """
    m[i] = a + b*x[i]
    y[t] ~ Normal(m[t] + r*(y[t - 1] - m[t - 1]), sd = s) for t in 2..4
    a, b ~ Flat; r ~ Uniform(-1, 1); s ~ LogFlat
"""


@pytest.mark.parametrize(("first", "is_proved"), [("y[1] ~ Normal(m[1], sd = s)", True), ("", False)])
def test_autoregressive_errors_have_a_constant_jacobian_from_their_first_row(first, is_proved):
    assert bool(uses("confine", DATA + ERRORS + first)) == is_proved


def test_a_jacobian_that_may_vanish_is_refused():
    rows = [{"factor": 0, "numbers": [0, 1]}]
    assert refuses("confine", DATA + ERRORS, {"locations": ["a", "b"], "rows": rows, "minor": None})


@pytest.mark.parametrize(("doses", "is_proved"), [([1, 2, 3], True), ([1, 2, 2], False)])
def test_a_monotonic_effect_is_confined_by_its_last_level(doses, is_proved):
    text = """
        data { array[3] int d; vector[3] y; }
        parameters { real b; simplex[3] w; }
        model { for (i in 1:3) y[i] ~ normal(b * sum(w[1:d[i]]), 1); }
    """
    assert bool(uses("confine", (text, {"d": doses, "y": [1, 2, 4]}))) == is_proved


@pytest.mark.parametrize(("outcome", "is_proved"), [("z", True), ("zero", False)])
def test_a_truncated_normal_row_confines_only_inside_its_range(outcome, is_proved):
    text = f"data z = [1, 2]; data zero = [0, 0]; {outcome} ~ Normal(m, sd = s) T[0, inf]; m ~ Flat; s ~ HalfCauchy(1)"
    assert bool(uses("confine", text)) == is_proved
