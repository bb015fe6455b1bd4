"""Against posteriors that are known in closed form."""

import pytest
import sympy as sp

from propriety_prover import prove

SAMPLE = "data y = {}\ny ~ Normal(mu, var = v)\nmu ~ Flat\nv ~ LogFlat"
SCHOOLS = (
    "data y = {}\ny[j] ~ Normal(theta[j], sd = 10)\ntheta[j] ~ Normal(mu, sd = tau)\nmu ~ Flat\ntau ~ Flat(0, inf)"
)


def orders(text):
    return {name: (one.finite_below, one.finite_at_bound) for name, one in prove(text).moments.items()}


@pytest.mark.parametrize("n", [2, 3, 6])
def test_student_t_and_inverse_gamma(n):
    """mu is Student-t on n - 1 degrees of freedom, and v inverse gamma of shape (n - 1)/2."""
    assert orders(SAMPLE.format(list(range(n)))) == {"mu": (n - 1, False), "v": (sp.Rational(n - 1, 2), False)}


def test_a_symbolic_size():
    found = prove(SAMPLE.replace("y = {}", "y[n]")).moments
    assert str(found["v"].finite_below) == "n/2 - 1/2"


@pytest.mark.parametrize("schools", [3, 8])
def test_schools(schools):
    found = orders(SCHOOLS.format([28, 8, -3, 7, -1, 1, 18, 12][:schools]))
    assert found == {"tau": (schools - 2, False), "mu": (schools - 2, False), "theta": (sp.oo, None)}


def test_a_gamma_posterior_and_a_bounded_one_have_every_moment():
    assert orders("data k = [1, 2]\nk ~ Poisson(r)\nr ~ LogFlat")["r"][0] == sp.oo
    assert orders("data k = [1]\nk ~ Binomial(3, q)\nq ~ Beta(1, 1)")["q"][0] == sp.oo


def test_a_logarithm_lets_the_bound_itself_exist():
    assert orders("param x > 2\np(x) propto 1/(x^3 * log(x)^2)") == {"x": (2, True)}


def test_an_improper_posterior_has_none():
    assert orders(SAMPLE.format([1, 1])) == {}


def test_entries_are_asked_one_by_one_where_their_sum_is_undecided():
    """The likelihood tends to a constant as b[2] grows, which leaves its Cauchy tail."""
    model = """data y = [1, 2, 4]\ndata x = [1, 2, 3]\nparam b[2]\ny ~ Normal(b[1]*exp(-b[2]^2*x), sd = 1)
    b[1] ~ Normal(0, sd = 1)\nb[2] ~ Cauchy(0, 1)"""
    assert orders(model) == {"b": (1, False)}


def test_an_order_that_fails_for_some_data_says_so():
    """With tied data the precision's marginal has a power tail, and with any others an exponential one."""
    model = "data y[2]\ny ~ Normal(mu, prec = t)\nmu ~ Flat\nt ~ Pareto(1, 3)"
    found = prove(model).moments["t"]
    assert str(found) == "all moments exist, for almost all data"
