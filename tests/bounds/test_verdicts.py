"""Whole proofs that rest on bounds, against verdicts that are published or that follow by hand."""

from pathlib import Path

import pytest
from helpers import decision_of, rules_of

from propriety_prover.render import to_markdown

EXAMPLES = Path(__file__).parents[2] / "examples" / "flexible"


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("two_piece_epsilon_skew", "conditional", ["Theorem 1 in Rubio", "t = 2", r"H \ge 2"]),
        ("two_piece_any_design", "conditional", ["Theorem 1 in Rubio", "(b2)"]),
        ("two_piece_inverse_scale_factors", "proper", [r"h \le 1", r"\lt \infty$ | holds"]),
        ("two_piece_narrow_widths", "improper", [r"\lt \infty$ | fails"]),
        ("skew_normal", "proper", ["Theorem 2 in Rubio"]),
        ("bounded_weight", "proper", ["Theorem 2 in Rubio"]),
        ("half_cauchy_scale", "proper", ["Corollary 1 in Rubio"]),
        ("any_proper_law", "proper", ["Corollary 1 in Rubio"]),
        ("scale_mixture", "proper", ["Bayes factor"]),
        ("probit_two_piece", "proper", ["Remark 1 in Rubio", "r_1 = 3"]),
        ("probit_skew_normal", "proper", ["Remark 2 in Rubio"]),
    ],
)
def test_the_results_of_rubio(name, verdict, words):
    decision = decision_of((EXAMPLES / f"{name}.prop").read_text("utf-8"))
    proof = to_markdown(decision)
    assert decision.verdict == verdict
    assert [phrase for phrase in words if phrase not in proof] == []
    assert ("No datum enters" in proof) == (name == "scale_mixture")


SKEWED = "u ~ SkewNormal(0, s1, 2)\nmu ~ Flat\ns1 ~ Flat(0, inf)\n"


def test_the_proof_says_where_the_published_conditions_are_silent():
    nested = """
        data batch = [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]
        data cask = [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]
        data y = [8, 6, 1, 3, 0, 4, 5, 9, 7, 5, 9, 1]
        y ~ Normal(mu + u[batch] + v[cask], sd = s0)
        v ~ Normal(0, sd = s2)
        s0 ~ LogFlat
        s2 ~ Flat(0, inf)
    """
    assert "leaves this model open" in to_markdown(decision_of(nested + SKEWED))


def test_one_observation_a_group_is_improper_although_the_published_conditions_hold():
    text = "data y = [1, 2, 4, 3, 7, 9]\ny[i] ~ Normal(mu + u[i], sd = s0)\ns0 ~ LogFlat\n"
    decision = decision_of(text + SKEWED)
    assert decision.verdict == "improper"
    assert "for every sample" in to_markdown(decision)


DATA = """
data x = [0, 1, 2, 3, 4, 5]
data g = [1, 1, 1, 2, 2, 2]
data y = [0.2, 0.35, 0.3, 0.6, 0.85, 0.7]
data tied = [0.2, 0.2, 0.2, 0.6, 0.8, 0.7]
data k = [0, 3, 0, 7, 1, 0]
"""
MIXTURE = " ~ w*Normal(a, sd = s) + (1 - w)*Normal(b, sd = t)\nw ~ Beta(2, 2)\na, b ~ Normal(0, sd = 9)\n"


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("uniform", "k ~ 0.3*PointMass(0) + 0.7*Poisson(exp(a*sin(b*x)))\na, b ~ Cauchy(0, 1)"),
        ("decentre", "k ~ NegBinomial(exp(u[g]), r)\nu ~ StudentT(r, m, r)\nr ~ HalfCauchy(1)\nm ~ Flat"),
        ("residual", "y ~ Normal(a + x^h/(c^h + x^h), sd = s)\na ~ Flat\nc, h, s ~ HalfCauchy(1)"),
        ("residual", "y ~ Beta(a, b)\na, b ~ HalfCauchy(1)"),
        ("location_scale", "y ~ StudentT(nu, a + b*x, s)\na, b ~ Flat\ns ~ LogFlat\nnu ~ HalfCauchy(1)"),
        (
            "lone_location",
            "y[t] ~ Normal(m, var = w + a*(y[t - 1] - m)^2) for t in 2..6\nm ~ Flat\nw ~ Flat(0, inf)\na ~ Beta(1, 1)",
        ),
        ("confine", "y ~ Normal(a + b*x, var = b^2 - b*y + y^2 + s^2)\na ~ Flat\nb ~ Cauchy(0, 1)\ns ~ HalfCauchy(1)"),
        ("mixture", "y" + MIXTURE + "s, t ~ HalfNormal(1)"),
        ("rising", "param a > 0\nparam b > 0\nk ~ BetaBinomial(9, a, b)\np(a, b) propto (a + b)^(-5/2)"),
    ],
)
def test_proofs_by_bounds(rule, text):
    decision = decision_of(DATA + text)
    assert (decision.verdict, f"bounds.{rule}" in rules_of(decision)) == ("proper", True)
    assert f"bounds.{rule}" not in to_markdown(decision)  # it has words of its own


def test_ties_make_a_mixture_improper_under_proper_priors():
    assert decision_of(DATA + "tied" + MIXTURE + "s, t ~ HalfNormal(1)").verdict == "improper"


def test_an_exact_curve_is_never_called_proper():
    text = "data t = [0, 1, 2, 3]\ndata y = [8, 4, 2, 1]\ny ~ Normal(a*exp(-k*t), sd = s)\na, k, s ~ HalfCauchy(1)"
    assert decision_of(text).verdict in ("almost_surely_proper", "improper")
