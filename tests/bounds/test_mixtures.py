"""Finite mixtures and hidden Markov models."""

import pytest
from bounds.trying import DATA, refuses, uses
from helpers import verdict_of

MIXTURE = " ~ w*Normal(a, sd = s) + (1 - w)*StudentT(3, b, t)\nw ~ Beta(1, 1)\ns, t ~ HalfCauchy(1)\n"


@pytest.mark.parametrize(
    ("text", "is_proved"),
    [
        ("y" + MIXTURE + "a, b ~ Normal(0, sd = 1)", True),
        ("k" + MIXTURE + "a, b ~ Normal(0, sd = 1)", False),
        ("y" + MIXTURE + "a ~ Normal(0, sd = 1)\nb ~ Flat", False),
        ("y" + MIXTURE + "a ~ Normal(0, sd = 1)\nb ~ Normal(3.2, sd = t)", False),
    ],
)
def test_a_mixture_needs_distinct_points_and_bounded_priors(text, is_proved):
    assert bool(uses("mixture", DATA + text)) == is_proved


def test_a_difference_is_no_mixture():
    text = DATA + "likelihood prod(2*exp(-(y - a)^2) - exp(-(y - a)^2 - b^2))\na, b ~ Flat"
    assert refuses("allocation", text, {"factor": 0, "component": 0, "apart": []})


PRIORS = "; w ~ Beta(1, 1); s, t ~ HalfCauchy(1); a, b, c, d ~ Normal(0, sd = 1)"


@pytest.mark.parametrize(
    ("values", "second", "is_proved"),
    [
        ("[1, 1, 2, 3]", "Normal(b, sd = s)", True),
        ("[1, 1, 2, 2]", "Normal(b, sd = s)", False),
        ("[1, 1, 2, 3]", "Normal(b, sd = t)", False),
        ("[1, 1, 2, 3]", "Cauchy(b, s)", False),
        ("[1, 1, 2, 3]", "Cauchy(0, 1)", False),
    ],
)
def test_ties_are_harmless_under_one_light_scale(values, second, is_proved):
    text = f"data y = {values}; y ~ w*Normal(a, sd = s) + (1 - w)*{second}"
    assert bool(uses("mixture", text + PRIORS)) == is_proved


@pytest.mark.parametrize(
    ("values", "second", "is_proved"),
    [("[1, 2, 5, 3]", "c + d*x", True), ("[1, 2, 3, 7]", "c + d*x", False), ("[1, 2, 5, 3]", "c + b*x", False)],
)
def test_each_line_of_a_mixture_needs_its_own_coefficients_and_no_third_point(values, second, is_proved):
    text = f"data x = [0, 1, 2, 4]; data y = {values}; y ~ w*Normal(a + b*x, sd = s) + (1 - w)*Normal({second}, sd = t)"
    assert bool(uses("mixture", text + PRIORS)) == is_proved


HIDDEN = """
    data {{ vector[30] y; }}
    parameters {{ real<lower=0, upper=1> p; vector[2] m; vector<lower=0>[2] s; }}
    model {{
      vector[2] f;
      for (j in 1:2) f[j] = normal_lpdf(y[1] | m[j], s[j]);
      for (t in 2:30) {{
        vector[2] next;
        for (j in 1:2) next[j] = log_mix(p, {stay}, f[3 - j]) + normal_lpdf(y[t] | m[j], s[j]);
        f = next;
      }}
      m ~ normal(0, 1); s ~ normal(0, 1); target += log_sum_exp(f);
    }}
"""


def test_a_hidden_markov_model_is_proper_without_ties():
    assert verdict_of(HIDDEN.format(stay="f[j]"), {"y": list(range(1, 31))}) == "proper"


def test_the_first_observation_of_a_hidden_markov_model_may_tie_too():
    ((_, inference),) = uses("forward", (HIDDEN.format(stay="f[j]"), {"y": [*range(1, 30), 1]}))
    assert not uses("mixture", inference.subgoals[0])


@pytest.mark.parametrize("stay", ["2 * f[j]", "-f[j]", "f[1] + f[2]"])
def test_a_step_must_be_linear_in_the_probabilities(stay):
    assert not uses("forward", (HIDDEN.format(stay=stay), {"y": list(range(1, 31))}))


SYMBOLIC = """
    data {{ int N; int K; vector[N] y; }}
    parameters {{ vector[K] m; vector<lower=0>[K] s; simplex[K] w; }}
    model {{
      m ~ normal(0, 5); s ~ cauchy(0, 1);
      for (i in 1:N) {{
        vector[K] terms;
        for (j in 1:K) terms[j] = log(w[j]) + normal_lpdf({outcome} | m[j], s[j]);
        target += log_sum_exp(terms);
      }}
    }}
"""


@pytest.mark.parametrize(("outcome", "is_proved"), [("y[i]", True), ("y[j]", False), ("y[1]", False)])
def test_any_number_of_components_will_do_for_almost_all_data(outcome, is_proved):
    found = uses("mixture", SYMBOLIC.format(outcome=outcome))
    assert [inference.is_generic for _, inference in found] == [True] * is_proved


@pytest.mark.parametrize(("first", "is_proved"), [("y[1]", True), ("y[2]", False)])
def test_a_hidden_markov_model_must_use_each_symbolic_datum_once(first, is_proved):
    ((_, inference),) = uses("forward", HIDDEN.format(stay="f[j]").replace("y[1]", first))
    assert bool(uses("mixture", inference.subgoals[0])) == is_proved


@pytest.mark.parametrize(("weight", "is_proved"), [(2, True), (0, False)])
def test_a_row_with_no_precision_is_no_density(weight, is_proved):
    """It keeps its 1/s wherever the mean is, so the integral over s diverges at 0."""
    text = f"""data y = [1, 2, 4]; data v = [1, 1, {weight}]
        likelihood w*exp(-v[i]*(y[i] - a)^2/s^2)/s + (1 - w)*exp(-v[i]*(y[i] - b)^2/t^2)/t"""
    assert bool(uses("mixture", text + PRIORS)) == is_proved


def test_the_start_of_a_forward_algorithm_must_not_be_negative_off_its_support():
    text = """data y = [1, 2, 4]; h[1] = log(a - b); h[t] = h[t - 1] - (y[t] - a)^2 for t in 2..3
        likelihood exp(h[3]); a, b ~ Flat"""
    assert not uses("forward", text)
    assert uses("forward", text.replace("log(a - b)", "a - b"))
