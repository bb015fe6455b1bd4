"""Blocks with proper priors, against bounds that are uniform in them."""

import pytest
from bounds.trying import DATA, power_of, refuses, uses


@pytest.mark.parametrize(
    ("text", "is_proved"),
    [
        ("k ~ Poisson(exp(a*sin(b*x)))\na, b ~ Cauchy(0, 1)", True),
        ("k ~ Poisson(exp(a*sin(b*x)))\na ~ Cauchy(0, 1)\nb ~ Flat(0, 9)", True),
        ("k ~ Poisson(exp(a*sin(b*x)))\na ~ Cauchy(0, 1)\nb ~ Flat(0, inf)", False),
        ("param s > 0\nk ~ Poisson(s)\ns ~ Normal(m, sd = 1)\nm ~ Cauchy(0, 1)", True),
        ("k ~ Poisson(s)\n1/s^2 ~ Gamma(1, rate = 1)", True),
        ("k ~ Poisson(s)\ns ~ BrokenPowerLaw([1], [1, 2])", False),
        ("y ~ Normal(m, var = 1 + s)\nm ~ Cauchy(0, 1)\ns ~ HalfCauchy(1)", True),
        ("y ~ Normal(m, var = x + s)\nm ~ Cauchy(0, 1)\ns ~ HalfCauchy(1)", False),
        ("y ~ Normal(0, sd = s)\ns ~ HalfCauchy(1)", True),
        ("x ~ Normal(0, sd = s)\ns ~ HalfCauchy(1)", False),
        ("y ~ Normal(m, sd = 1) T[0, inf]\nm ~ Cauchy(0, 1)", True),
        ("x ~ Normal(m, sd = 1) T[0, inf]\nm ~ Cauchy(0, 1)", False),
        ("y ~ VonMises(0, kappa)\nkappa ~ HalfCauchy(1)", False),
        ("y ~ VonMises(m, 2)\nm ~ Cauchy(0, 1)", True),
        ("likelihood (a/(a + b))^2\na, b ~ HalfCauchy(1)", True),
        ("likelihood prod(a*b*exp(-a*y - b))\na, b ~ HalfCauchy(1)", True),
        ("likelihood prod(a*b*exp(-a*x - b))\na, b ~ HalfCauchy(1)", False),
        ("likelihood a*b*exp(-a/b)\na, b ~ HalfCauchy(1)", False),
        ("likelihood a/(a + b)^2\na, b ~ HalfCauchy(1)", False),
        ("likelihood a^4/(a^2 + b)^2\na, b ~ Cauchy(0, 1)", False),
        ("likelihood prod(1/(a^2 - a*y + y^2))\na ~ Cauchy(0, 1)", True),
        ("likelihood prod(1/(a^2 - 2*a*y + y^2))\na ~ Cauchy(0, 1)", False),
        ("likelihood 1/(a - a^2 + a^3)\na ~ HalfCauchy(1)", False),
        ("y ~ Normal(u, sd = 1)\nparam u[4]\nu[1] ~ Cauchy(0, 1)\nu[t] ~ Cauchy(u[t - 1], 1) for t in 2..4", True),
        ("y ~ Normal(u, sd = 1)\nparam u[4]\nu[1] ~ Flat\nu[t] ~ Cauchy(u[t - 1], 1) for t in 2..4", False),
        ("y ~ Normal(u, sd = 1)\nparam u[4]\nu[1] ~ Cauchy(u[4], 1)\nu[t] ~ Cauchy(u[t - 1], 1) for t in 2..4", False),
        ("y ~ Normal(a - b, sd = 1)\na ~ Normal(b, sd = 1)\nb ~ Normal(a, sd = 1)", False),
    ],
)
def test_proper_priors_and_a_bounded_likelihood(text, is_proved):
    assert bool(uses("uniform", DATA + text, "proper_priors")) == is_proved


JOINT = """
    parameters {{ vector[3] a; vector[3] b; real<lower=0> s; }}
    model {{
      s ~ cauchy(0, 1);
      for (j in 1:3) {outcome}' ~ multi_normal([0, 0]', [[1 + s, s], [s, 1 + s]]);
      1 ~ bernoulli_logit(a[1] * b[2]);
    }}
"""


@pytest.mark.parametrize(
    ("outcome", "is_proved"), [("[a[j], b[j]]", True), ("[a[j], b[1]]", False), ("[a[j], a[j]]", False)]
)
def test_one_law_may_draw_entries_of_several_parameters(outcome, is_proved):
    assert bool(uses("uniform", JOINT.format(outcome=outcome), "proper_priors")) == is_proved


def test_a_joint_law_is_integrated_whole_or_not_at_all():
    text = JOINT.format(outcome="[a[j], b[j]]")
    ((witness, _),) = uses("uniform", text, "proper_priors")
    assert refuses("uniform", text, {**witness, "block": [entry for entry in witness["block"] if entry[0] == "a"]})


RECURRENCE = """
    data {{ vector[60] y; }}
    parameters {{ real m; real<lower=0, upper=1> p; }}
    model {{
      real f = 0;
      for (t in 1:60) f = {step};
      m ~ cauchy(0, 1);
      target += {total};
    }}
"""


@pytest.mark.parametrize(
    ("step", "total", "is_proved"),
    [
        ("log_sum_exp(f + log(p), 1) + normal_lpdf(y[t] | m, 1)", "f", True),
        ("log_sum_exp(f + log(p), 1) + normal_lpdf(y[t] | m, p)", "f", False),
        ("-f + normal_lpdf(y[t] | m, 1)", "f", False),
        ("3*f^2*p + y[t]", "log(f)", True),
        ("f*m^2 + y[t]", "log(f)", False),
        ("1/(f + p) + y[t]", "log(f)", False),
    ],
)
def test_a_recurrence_is_bounded_if_each_step_is(step, total, is_proved):
    text = RECURRENCE.format(step=step, total=total)
    assert bool(uses("uniform", (text, {"y": list(range(1, 61))}), "proper_priors")) == is_proved


@pytest.mark.parametrize(("last", "is_proved"), [(3, True), (2, False)])
def test_a_share_must_be_a_term_of_its_sum(last, is_proved):
    text = f"param u[3]\nu ~ Cauchy(0, 1)\nlikelihood exp(u[3])/sum(exp(u[j]) for j in 1..{last})"
    assert bool(uses("uniform", text, "proper_priors")) == is_proved


def test_a_block_must_be_listed_parents_first_with_its_own_laws():
    text = DATA + "y ~ Normal(a - b, sd = 1)\na ~ Normal(b, sd = 1)\nb ~ Normal(a, sd = 1)"
    for block in ([["a", [1]], ["b", [2]]], [["b", [2]], ["a", [1]]], [["a", [0]]], [["a", [-2]]], [["a", [1, 1]]]):
        assert refuses("uniform", text, {"block": block, "also": [], "bounded": []})


def test_a_uniform_bound_leaves_one_power_of_the_scale_for_each_row():
    ((_, inference),) = uses(
        "uniform", DATA + "y ~ StudentT(nu, exp(a*x), s)\na ~ Cauchy(0, 1)\nnu, s ~ HalfCauchy(1)"
    )[:1]
    assert power_of("s", inference) == -4


@pytest.mark.parametrize(
    ("outcome", "is_proved"),
    [("u[2:4] - u[1:3]", True), ("u[1:3] - u[2:4]", True), ("u[2:4] - u[4]", False), ("u[2:4] .* u[1:3]", False)],
)
def test_a_law_of_differences_draws_the_later_entry(outcome, is_proved):
    text = f"parameters {{ vector[4] u; }} model {{ u[1] ~ cauchy(0, 1); {outcome} ~ cauchy(0, 1); }}"
    assert bool(uses("uniform", text, "proper_priors")) == is_proved


@pytest.mark.parametrize(("power", "is_proved"), [("b", True), ("b - 1", False)])
def test_a_share_may_have_an_unknown_power(power, is_proved):
    text = f"likelihood b^({power})*(a + b)^(-({power}))\na, b ~ HalfCauchy(1)"
    assert bool(uses("uniform", text, "proper_priors")) == is_proved
