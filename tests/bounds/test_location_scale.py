"""Samples whose law has an unknown shape, or a scale that holds their location."""

import pytest
import sympy as sp
from bounds.trying import DATA, uses


@pytest.mark.parametrize(
    ("text", "is_proved"),
    [
        ("y ~ StudentT(nu, m, s)\nm ~ Flat\ns ~ LogFlat", True),
        ("y ~ StudentT(nu, m, s)\nm ~ Flat\ns ~ Flat(0, inf)", True),
        ("k ~ StudentT(nu, m, s)\nm ~ Flat\ns ~ LogFlat", False),
        ("y ~ StudentT(nu, m + b*x, s)\nm, b ~ Flat\ns ~ LogFlat", True),
        ("data z = [1, 3, 5, 2]\nz ~ StudentT(nu, m + b*x, s)\nm, b ~ Flat\ns ~ LogFlat", False),
        ("k ~ StudentT(nu, b*x, s)\nb ~ Flat\ns ~ LogFlat", False),
        ("y ~ StudentT(nu, m + b*x + nu*x^2, s)\nm, b ~ Flat\ns ~ LogFlat", False),
        ("y ~ StudentT(nu + s, m, s)\nm ~ Flat\ns ~ LogFlat", False),
        ("param s > 0\ny ~ StudentT(nu, m, s)\nm ~ Flat\np(s) propto s^(-2)", False),
        ("data z = [1, 2]\nz ~ StudentT(nu, m, s)\nm ~ Flat\ns ~ Flat(0, inf)", False),
        ("likelihood prod(nu/s * (1 + y/s)^(-nu - 1))\ns ~ LogFlat", True),
        ("likelihood prod(nu/s * (1 + x/s)^(-nu - 1))\ns ~ LogFlat", False),
        ("N ~ DiscreteUniform(1, 3)\nlikelihood nu*prod((1 - y/s)^(2*N)/s)\ns ~ LogFlat", False),
        ("likelihood prod(nu * (1 + y/s)^(-nu - 1))\ns ~ LogFlat", False),
    ],
)
def test_the_location_scale_lemma_needs_distinct_points_of_one_law(text, is_proved):
    assert bool(uses("location_scale", DATA + text + "\nnu ~ HalfCauchy(1)")) == is_proved


@pytest.mark.parametrize(
    ("least", "tail", "is_proved"), [(-1, "exp(-h^(-1/xi))", True), (-2, "exp(-h^(-1/xi))", False), (-1, "1", False)]
)
def test_an_extreme_value_law_is_unimodal_for_a_shape_above_minus_one(least, tail, is_proved):
    law = f"h = 1 + xi*(y - m)/s\nlikelihood prod(h^(-1/xi - 1)*{tail}/s)\nm ~ Flat\ns ~ LogFlat\n"
    assert bool(uses("location_scale", DATA + law + f"xi ~ Uniform({least}, 1)")) == is_proved


@pytest.mark.parametrize(("y", "power"), [("[1, 2, 4, 3, 7]", "1/10"), ("[1, 2, 2, 2, 7]", "2")])
def test_ties_cost_a_power_of_the_least_scale_of_an_arch_model(y, power):
    law = "y[t] ~ Normal(m, var = w + a*(y[t - 1] - m)^2) for t in 2..5\nm ~ Flat\na, w ~ Uniform(0, 1)"
    ((_, inference),) = uses("lone_location", f"data y = {y}\n{law}")
    (goal,) = inference.subgoals
    near_zero = 1 + 1 / sp.sqrt(goal.unknowns["w"].symbol)
    assert goal.factors[-1].kernel.as_powers_dict()[near_zero] == sp.Rational(power)
    assert not uses("lone_location", f"data y = {y}\n{law}".replace("w + a", "w*a"))
