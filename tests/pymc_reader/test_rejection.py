"""Where PyMC's log density is -inf or not a number, and where a term is infinite and the density is not."""

import numpy as np
import pytest
import sympy as sp

from propriety_prover import prove
from propriety_prover.numerics.density import log_kernel

pm = pytest.importorskip("pymc")
pt = pytest.importorskip("pytensor.tensor")

from pymc_reader.comparison import WITHOUT_A_COMPILER, built, log_densities  # noqa: E402

from propriety_prover.readers.pymc import read  # noqa: E402

DOSE = np.array([0, 1.0, 2.0])
Y = np.array([0.3, -1.2, 2.5])
TWO = np.array([0.5, 0.5])


def observe(mean):
    pm.Normal("y", mean, 1, observed=Y)


# Each is a function of two flat unknowns, and the density is positive on some region where a term is infinite.
HIDDEN_INFINITIES = {
    "maximum": lambda a, b: observe(pt.exp(pt.log(pt.maximum(a, 0)))),
    "abs": lambda a, b: observe(pt.exp(pt.log(a + abs(a)))),
    "sign": lambda a, b: observe(pt.exp(-1 / (pt.sign(a) + 1))),
    "root of a square": lambda a, b: observe(pt.exp(-1 / (a + b + pt.sqrt(a**2 + 2 * a * b + b**2)))),
    "comparison": lambda a, b: observe(pt.switch(pt.log(pt.maximum(a, 0)) < 0, 0, a)),
    "row of zeros": lambda a, b: observe(pt.exp(-1 / (DOSE * a + DOSE**2 * b) ** 2)),
    "zero dose": lambda a, b: observe(1 / (1 + (DOSE / pt.exp(a)) ** b)),
    "logarithm of a zero dose": lambda a, b: observe(pt.exp(-b * pt.log(pm.Data("dose", DOSE)))),
    "pole": lambda a, b: observe(pt.exp(-pt.gammaln(pt.floor(a)))),
    "sum of densities": lambda a, b: pm.Potential("p", pt.logaddexp(pm.logp(pm.Normal.dist(0, a), 1), -(b**2))),
    "component": lambda a, b: pm.Mixture("y", TWO, [pm.Normal.dist(0, a), pm.Normal.dist(b, 1)], observed=Y),
    "inflated zeros": lambda a, b: pm.ZeroInflatedPoisson("y", 0.5, a, observed=[0, 0]),
}
REJECTIONS = {
    "logarithm in a branch": lambda a, b: pm.Potential("p", pt.switch(b > 0, pt.log(a), 0)),
    "comparison with no value": lambda a, b: pm.Potential("p", pt.switch(pt.log(a) > 0, 1.0, 2.0)),
    "logarithm of a test": lambda a, b: pm.Potential("p", 2 * pt.log(a > 0) + pt.log((a > b) * (b > -1))),
    "logarithm of a fold": lambda a, b: pm.Potential("p", pt.log(a + abs(a))),
    "divisor": lambda a, b: observe(1 / (a + DOSE * b) + pt.log(1 - a * pt.exp(b))),
    "arcsine": lambda a, b: observe(pt.arcsin(a) + pt.arcsinh(b)),
    "crossed ends": lambda a, b: observe(pt.clip(Y, a, b)),
    "own density": lambda a, b: pm.Potential("p", DOSE * pm.logp(pm.Normal.dist(b, a), Y)),
    "two signs": lambda a, b: pm.AsymmetricLaplace("y", b=a, kappa=b, mu=0, observed=Y),
    "angle beyond a period": lambda a, b: pm.VonMises("y", a, b, observed=4.0),
    "one batch of components": lambda a, b: pm.NormalMixture("y", TWO, 0, sigma=pt.stack([a, b]), observed=Y),
    "inflation": lambda a, b: pm.ZeroInflatedPoisson("y", 0.5, a + b * DOSE, observed=[2, 1, 0]),
    "hurdle": lambda a, b: pm.HurdleLogNormal("y", 0.5, mu=0, sigma=a + b * DOSE, observed=[2, 1, 0]),
    "lower triangle": lambda a, b: pm.MvNormal("y", 0, pt.stack([[1, a], [b, 1]]), observed=Y[:2]),
    "lower triangle of data": lambda a, b: pm.MvNormal("y", a, np.array([[1, 0.3], [0.1 + 0.2, 1]]), observed=Y[:2]),
}


def on_two_unknowns(statements):
    return built(lambda: statements(pm.Flat("a"), pm.Flat("b")))


@pytest.mark.parametrize("name", HIDDEN_INFINITIES)
def test_an_infinite_term_need_not_reject_its_point(name):
    model = on_two_unknowns(HIDDEN_INFINITIES[name])
    with np.errstate(all="ignore"):
        assert np.isfinite(model.compile_logp(mode=WITHOUT_A_COMPILER)({"a": -1.5, "b": -1.0}))
    (remark,) = read(model).remarks
    assert "on a region" in remark or "may be invalid" in remark


@pytest.mark.parametrize("name", REJECTIONS)
def test_the_kernel_is_zero_where_pymc_rejects(name):
    model = on_two_unknowns(REJECTIONS[name])
    ours, theirs = np.transpose(list(log_densities(model, read(model), count=12, spread=2)))
    assert ours == pytest.approx(theirs, abs=1e-6)


def test_the_logarithm_of_a_test_is_a_condition_on_the_support():
    model = read(on_two_unknowns(lambda a, b: pm.Potential("p", pt.log(pt.exp(a) * (a + b < 3)))))
    a, b = (variable.symbol for variable in model.variables)
    assert (model.factors[-1].kernel, model.factors[-1].support) == (sp.exp(a), (a + b < 3,))


def test_without_its_checks_pymc_lets_a_probability_pass_one():
    with pm.Model(check_bounds=False) as model:
        pm.Bernoulli("y", pm.HalfFlat("p"), observed=1)
    assert "may be invalid" in read(model).remarks[0]


def test_a_scale_is_checked_even_if_there_are_no_data():
    assert "may be invalid" in read(built(lambda: pm.Normal("y", 0, pm.Flat("s"), observed=[]))).remarks[0]


@pytest.mark.parametrize("spread", [{"sigma": np.inf}, {"tau": 0}])
def test_a_normal_law_of_infinite_spread_is_not_taken_for_a_law(spread):
    assert "infinite" in read(built(lambda: pm.Normal("a", 0, **spread))).remarks[0]


def test_an_angle_without_its_transform_is_still_on_one_period():
    model = read(built(lambda: pm.VonMises("a", 0, 1, default_transform=None)))
    assert log_kernel(model, {"a": 4}) == -np.inf < log_kernel(model, {"a": 3})


def test_the_weights_of_a_mixture_must_add_to_one():
    model = read(built(lambda: pm.NormalMixture("y", pm.Dirichlet("w", np.ones(3))[:2], [0, 1], 1, observed=1.0)))
    assert log_kernel(model, {"w": np.array([0.25, 0.25, 0.5])}) == -np.inf
    assert "weights" in read(built(lambda: pm.NormalMixture("y", [0.5, 0.6], [0, 1], pm.HalfFlat("s")))).remarks[0]


def test_an_unknown_operation_may_have_no_value():
    """The inverse of the error function has one on (-1, 1) alone, so the mass is finite."""
    assert prove(built(lambda: observe(pt.tanh(pt.erfinv(pm.Flat("a")))))).verdict == "undecided"


def test_a_sort_always_has_a_value():
    assert prove(built(lambda: observe(pt.sort(pm.Normal("a", shape=3))))).verdict == "proper"
