"""Families of kernels and small models whose integrals are known. Each docstring derives the answer."""

from fractions import Fraction
from math import inf

from .geometry import cone_dimension, unit
from .priors import parts_of, scale_prior
from .sketch import DISCRETE, Parameter, Problem, Sketch, Statement, decimal, drawn, kernel, law, observed

# A positive term, with its orders at 0, 1 and infinity: (c, a, b) is exp(c L) L^a (log L)^b, where L is 1/x,
# 1/|x - 1| and x in turn. Zeros at the end are left out.
ATOMS = {
    "(1 + x^2)": ((), (), (0, 2)),
    "(sqrt(x) + x^3)": ((0, -0.5), (), (0, 3)),
    "(x^2 - x + 1)": ((), (), (0, 2)),
    "log(1 + x)": ((0, -1), (), (0, 0, 1)),
    "log(1 + 1/x)": ((0, 0, 1), (), (0, -1)),
    "(1 + log(x)^2)": ((0, 0, 2), (), (0, 0, 2)),
    "abs(log(x))": ((0, 0, 1), (0, -1), (0, 0, 1)),
    "abs(x - 1)": ((), (0, -1), (0, 1)),
    "abs(x^2 - 1)": ((), (0, -1), (0, 2)),
    "(x^2 - 2*x + 1)": ((), (0, -2), (0, 2)),
    "(x - 1 - log(x))": ((0, 0, 1), (0, -2), (0, 1)),
    "exp(x)": ((), (), (1,)),
    "exp(1/x)": ((1,), (), ()),
    "(exp(x) - 1)": ((0, -1), (), (1,)),
    "(1 - exp(-x))": ((0, -1), (), ()),
    "(1 - exp(-1/x))": ((), (), (0, -1)),
    "(exp(-x) - 1 + x)": ((0, -2), (), (0, 1)),
    "(exp(-x) + 1/x)": ((0, 1), (), (0, -1)),
    "(cosh(x) - 1)": ((0, -2), (), (1,)),
    "(x - log(1 + x))": ((0, -2), (), (0, 1)),
    "(sqrt(1 + x) - 1)": ((0, -1), (), (0, 0.5)),
    "(sqrt(1 + x^2) - x)": ((), (), (0, -1)),
    "log(1 + exp(x))": ((), (), (0, 1)),
    "log(1 + exp(-x))": ((), (), (-1,)),
    "inv_logit(-x)": ((), (), (-1,)),
    "inv_logit(log(x))": ((0, -1), (), ()),
    "(2*Phi(x) - 1)": ((0, -1), (), ()),
    "Phi(-sqrt(2*x))": ((), (), (-1, -0.5)),
    "atan(x)": ((0, -1), (), ()),
    "tanh(x)": ((0, -1), (), ()),
    "(1 - tanh(x))": ((), (), (-2,)),
    "(2 + sin(x))": ((), (), ()),
    "min(x, 2)": ((0, -1), (), ()),
    "max(x, 1/x)": ((0, 1), (), (0, 1)),
    "(gamma(x + 0.5)/gamma(x))": ((0, -1), (), (0, 0.5)),
    "(gamma(x + 1)/x^x)": ((), (), (-1, 0.5)),
    "(1 + 1/x)^x": ((), (), ()),
}
LOGARITHMS = {"log(2 + x)": ((), (), (0, 0, 1)), "log(2 + 1/x)": ((0, 0, 1), (), ())}
POWERS = {"x": ((0, -1), (), (0, 1)), "(1 + x)": ((), (), (0, 1))}
JACOBIANS = ((0, -1, 0), (0, -1, 0), (0, 1, 0))


def one_variable(chance):
    """Orders add over a product, and exp(c L) L^a (log L)^b dL/L is integrable iff (c, a, b) < (0, 0, -1)."""
    halves = [-2, -1, -1, -0.5, 0.5, 1, 1, 2]
    powers = {atom: chance.choice(halves) for atom in chance.sample(sorted(ATOMS), chance.randint(1, 2))}
    powers |= {atom: chance.choice([-2, -1.25, -1, -0.5]) for atom in LOGARITHMS if chance.random() < 0.3}
    powers |= {"x": "a", "(1 + x)": "b"}
    upper = chance.choice([None, None, None, 1, 2])
    terms = [f"({atom})^({power})" if power != 1 else atom for atom, power in powers.items()]

    def is_proper(_, constants):
        orders = [list(jacobian) for jacobian in JACOBIANS[: 3 if upper is None else 2]]
        for atom, power in powers.items():
            for total, order in zip(orders, (ATOMS | LOGARITHMS | POWERS)[atom], strict=False):
                for level, rate in enumerate(order):
                    total[level] += Fraction(rate) * Fraction(constants.get(power, power))
        return all(order < [0, 0, -1] for order in orders)

    statement = kernel("*".join(terms), "x")
    return Problem(Sketch((Parameter("x", 0, upper),), (statement,), constants={"a": 0, "b": 0}), is_proper)


def polynomial(chance):
    """A monomial over a power of a sum of monomials is of the order of exp(min of linear forms) in t = log x.

    So it diverges iff some direction t makes every form at least 0. A bound or a factor exp(-x) asks for t <= 0,
    and a cut at a monomial asks the same of its form.
    """
    names = "xyz"[: chance.choice([2, 2, 2, 3])]
    size, power = len(names), chance.choice([1, 1, 2, 3, Fraction(1, 2)])
    monomials = sorted({tuple(chance.randint(0, 3) for _ in names) for _ in range(size + chance.randint(0, 2))})
    sides = [chance.choice(["free", "free", "bounded", "damped"]) for _ in names]
    cuts = [[chance.choice([-1, -1, 1, 1, 2]) for _ in names] for _ in range(chance.choice([0, 0, 0, 1, 1, 2]))]

    def written(monomial):
        return "*".join(f"{x}^({k})" for x, k in zip(names, monomial, strict=True) if k) or "1"

    terms = list(map(written, monomials))
    above = [f"{x}^({x}lo - 1)" + f"*exp(-{x})" * (side == "damped") for x, side in zip(names, sides, strict=True)]
    above += [f"({written(cut)} < 2)" for cut in cuts]

    def is_proper(_, constants):
        walls = [[constants[f"{x}lo"] - power * k for x, k in zip(names, one, strict=True)] for one in monomials]
        walls += [unit(place, size, -1) for place, side in enumerate(sides) if side != "free"]
        return cone_dimension(walls + [[-k for k in cut] for cut in cuts], size) == 0

    parameters = tuple(Parameter(x, 0, 1 if side == "bounded" else None) for x, side in zip(names, sides, strict=True))
    statement = kernel(f"{'*'.join(above)}/({' + '.join(terms)})^{decimal(power)}", *names)
    return Problem(Sketch(parameters, (statement,), constants={f"{x}lo": 0 for x in names}), is_proper)


def sample(chance, values):
    """Small, and often all alike."""
    size = chance.randint(1, 4)
    return [chance.choice(values)] * size if chance.random() < 0.25 else chance.choices(values, k=size)


def _misfit(y, otherwise, fit=1):
    return otherwise if set(y) == {fit} else inf


def _positives(y):
    return sum(value > 0 for value in y)


# A law with the parameter s, its data, and the powers of s in the likelihood of y at 0 and at infinity.
LIKELIHOODS = [
    (law("Poisson", "s"), [0, 0, 1, 2], lambda y: (sum(y), -inf)),
    (law("Poisson", "1/s"), [0, 0, 1, 2], lambda y: (inf, -sum(y))),
    (law("Poisson", "1 + s"), [0, 1, 2], lambda y: (0, -inf)),
    (law("NegBinomial", "s", 2), [0, 0, 1, 2], lambda y: (sum(y), -2 * len(y))),
    (law("NegBinomial", 2, "s"), [0, 0, 1, 2], lambda y: (_positives(y), 0)),
    (law("Binomial", 2, "s/(1 + s)"), [0, 1, 2], lambda y: (sum(y), sum(y) - 2 * len(y))),
    (law("Binomial", 2, "1 - exp(-s)"), [0, 1, 2], lambda y: (sum(y), 0 if set(y) == {2} else -inf)),
    (law("BetaBinomial", 2, "s", "s"), [0, 1, 2], lambda y: (y.count(1), 0)),
    (law("BetaBinomial", 2, "s", 1), [0, 1, 2], lambda y: (_positives(y), sum(y) - 2 * len(y))),
    (law("Exponential", "s"), [1, 2, 3], lambda y: (len(y), -inf)),
    (law("Gamma", 2, "1/s"), [1, 2, 3], lambda y: (inf, -2 * len(y))),
    (law("Gamma", "s", "s"), [1, 1, 2], lambda y: (len(y), -_misfit(y, Fraction(-len(y), 2)))),
    (law("InvGamma", 0.5, "s"), [1, 2, 3], lambda y: (Fraction(len(y), 2), -inf)),
    (law("Weibull", 2, "s"), [1, 2, 3], lambda y: (inf, -2 * len(y))),
    (law("Weibull", "s", 1), [1, 1, 2], lambda y: (len(y), -_misfit(y, -len(y)))),
    (law("Pareto", 0.5, "s"), [1, 2, 3], lambda y: (len(y), -inf)),
    (law("Uniform", 0, "s"), [1, 2, 3], lambda y: (inf, -len(y))),
    (law("Normal", 1, "s"), [1, 1, 2], lambda y: (_misfit(y, -len(y)), -len(y))),
    (law("Normal", "s", "s"), [1, 2, 3], lambda y: (inf, -len(y))),
    (law("Normal", 1, "sqrt(1 + s^2)"), [1, 2], lambda y: (0, -len(y))),
    (law("LogNormal", 0, "s"), [1, 1, 2], lambda y: (_misfit(y, -len(y)), -len(y))),
    (law("Laplace", 1, "s"), [1, 1, 2], lambda y: (_misfit(y, -len(y)), -len(y))),
    (law("Cauchy", 1, "s"), [1, 1, 2], lambda y: (len(y) - 2 * y.count(1), -len(y))),
    (law("Cauchy", "s", 1), [0, 1, 2], lambda y: (0, -2 * len(y))),
    (law("StudentT", "s", 0, 1), [0, 1, 2], lambda y: (len(y) - Fraction(y.count(0), 2), 0)),
    # Data on the edge of a support, and truncations.
    (law("Exponential", "s"), [0, 0, 1], lambda y: (len(y), -_misfit(y, -len(y), 0))),
    (law("Pareto", 1, "s"), [1, 1, 2], lambda y: (len(y), -_misfit(y, -len(y)))),
    (law("Pareto", "s", 1), [1, 2], lambda y: (len(y), -inf)),
    (law("Uniform", "-s", "s"), [0, 0, 1], lambda y: (_misfit(y, -len(y), 0), -len(y))),
    (law("Poisson", "s", least=1), [1, 1, 2], lambda y: (sum(y) - len(y), -inf)),
    (law("Exponential", "s", least=1), [1, 1, 2], lambda y: (len(y), -_misfit(y, -len(y)))),
    (law("Normal", 0, "s", least=1), [1, 1, 2], lambda y: (_misfit(y, -2 * len(y)), -len(y))),
    (law("Normal", "-s", 1, least=0), [0, 0, 1], lambda y: (0, -_misfit(y, -len(y), 0))),
    (law("Logistic", "-s", 1, least=0), [0, 1], lambda y: (0, 0)),
    (law("Cauchy", "-s", 1, least=0), [0, 1], lambda y: (0, -len(y))),
]


def counts_of(likelihood):
    return ("y",) if likelihood.family in DISCRETE else ()


def with_scale(prior, y, others, statements, powers, counts=()):
    """A model whose marginal likelihood has the given powers of the scale at its two ends."""

    def is_proper(data, constants):
        (lo, hi), (at_zero, at_infinity) = prior.powers(constants), powers(data["y"])
        return lo + at_zero > 0 > hi + at_infinity

    parameters, statements = (prior.parameter, *others), (prior.statement, *statements)
    return Problem(Sketch(parameters, statements, {"y": y}, prior.constants, counts), is_proper, tuple(y))


def one_parameter(chance):
    """Conjugate models and their neighbours, from the table above."""
    likelihood, values, powers = chance.choice(LIKELIHOODS)
    y = sample(chance, values)
    statements = [observed("y", len(y), likelihood)]
    return with_scale(scale_prior(chance, "s"), y, [], statements, powers, counts_of(likelihood))


def known_variances(chance):
    """With y ~ N(u, 1) and u ~ N(m, s), the marginal is positive at 0 and falls like s^-n; a flat m adds a power."""
    y, is_flat = sample(chance, [0, 1, 3]), chance.random() < 0.7
    n, family = len(y), chance.choice(["Normal", "Normal", "Laplace", "Logistic"])
    statements = [observed("y", n, law("Normal", "u[i]", 1)), drawn("u", law(family, "m", "s"), n)]
    statements += [] if is_flat else [drawn("m", law("Normal", 0, 1))]
    others = [Parameter("m"), Parameter("u", size=n)]
    return with_scale(scale_prior(chance, "s"), y, others, statements, lambda y: (0, is_flat - len(y)))


def threshold(chance):
    """A flat m bounds the support. Its integral leaves s^(1 - n), times fast decay at 0 unless the data are all equal.

    Under the shape 1/2, j ties at the least datum give a pole of order j/2 in m. And for large s the mass of m
    stays near three or more data, which leaves s^(-n/2).
    """
    y, shape = sample(chance, [0, 1, 2]), chance.choice([None, 0.5, 1, 2])
    if shape:
        likelihood = Statement("y[i] - m", (law("Gamma", shape, "1/s"),), rows=len(y))
    else:
        likelihood = observed("y", len(y), law("Uniform", "m - s", "m + s"))

    def powers(y):
        has_pole = shape == 0.5 and y.count(min(y)) > 1
        return _misfit(y, 1 - len(y), y[0]), inf if has_pole else max(1 - len(y), -len(y) * (shape or 1))

    return with_scale(scale_prior(chance, "s"), y, [Parameter("m")], [likelihood], powers)


# A curve in s, and from the set of the x the powers of 1/|column| at the two ends, with an intercept taken out or not.
# An infinite power at infinity stands for a pole, at an s where the column vanishes.
CURVES = {
    "x[i]/(s + x[i])": lambda x, centred: (-(centred and 0 not in x), 1),
    "exp(-s*x[i])": lambda x, centred: (-centred, 0) if 0 in x else None,
    "(1 - exp(-s*x[i]))": lambda x, centred: (-1, 0) if 0 in x or not centred else None,
    "min(x[i], s)": lambda x, centred: (-1, 0 if 0 in x or not centred else inf),
    "(x[i] - s)": lambda x, centred: (0, 0 if centred else -1 if len(x) > 1 else inf),
    "(x[i] - s)^2": lambda x, centred: (0, centred - 2 if len(x) > 1 + centred else inf),
}


def amplitude(chance):
    """A flat amplitude integrates to one over the length of its column, times a factor between two constants."""
    (curve, powers), has_intercept = chance.choice(list(CURVES.items())), chance.random() < 0.5
    x = [chance.choice([1, 2]), *chance.choices([0, 1, 2, 3], k=chance.randint(0, 3))] + [0] * ("exp" in curve)
    y, prior = chance.choices([0, 1, 2], k=len(x)), scale_prior(chance, "s")

    def is_proper(data, constants):
        points, (lo, hi) = set(data["x"]), prior.powers(constants)
        if points == {0} or (ends := powers(points, has_intercept)) is None:
            return None
        return len(points) > has_intercept and lo + ends[0] > 0 > hi + ends[1]

    likelihood = observed("y", len(y), law("Normal", "a + " * has_intercept + f"b*{curve}", 1))
    parameters = (prior.parameter, *map(Parameter, "ab" if has_intercept else "b"))
    return Problem(Sketch(parameters, (prior.statement, likelihood), {"y": y, "x": x}, prior.constants), is_proper)


def population_size(chance):
    """The chance q integrates to a beta function, which leaves N^(a - 1 - b) for large N and is worst at the least."""
    y = sample(chance, [0, 1, 2])
    prior = kernel("N^(a - 1)*q^(b - 1)*(1 - q)^(c - 1)", "N", "q")

    def is_proper(data, constants):
        y, (a, b, c) = data["y"], map(constants.get, "abc")
        return a < b and b + sum(y) > 0 and c + len(y) * max(1, *y) - sum(y) > 0

    parameters = (Parameter("N", 0, kind="int"), Parameter("q", 0, 1))
    statements = (prior, observed("y", len(y), law("Binomial", "N", "q")))
    return Problem(Sketch(parameters, statements, {"y": y}, dict.fromkeys("abc", 0), ("y",)), is_proper, tuple(y))


def product_mean(chance):
    """The likelihood is bounded, is of order 1 where a b < 1 and vanishes fast beyond, so four rays of logs decide."""
    priors, y = [scale_prior(chance, name) for name in "ab"], sample(chance, [0, 1, 2])
    parameters, statements, constants = parts_of(priors)
    statements.append(observed("y", len(y), law(chance.choice(["Normal", "Laplace"]), "a*b", 1)))

    def is_proper(_, constants):
        (a_lo, a_hi), (b_lo, b_hi) = (prior.powers(constants) for prior in priors)
        return a_lo > max(0, b_hi) and b_lo > max(0, a_hi)

    return Problem(Sketch(tuple(parameters), tuple(statements), {"y": y}, constants), is_proper, tuple(y))


def gamma_sample(chance):
    """Under k^(a - 1) r^(b - 1) the rate integrates to Gamma(n k + b), which needs b >= 0.

    That leaves k^(n + a) at 0, or a power less if b = 0. At infinity it leaves k^(a + b + (n - 1)/2) if all the data
    are equal, and otherwise exponential decay.
    """
    y = sample(chance, [1, 2, 3])
    statements = (kernel("k^(a - 1)*r^(b - 1)", "k", "r"), observed("y", len(y), law("Gamma", "k", "r")))

    def is_proper(data, constants):
        n, a, b = len(data["y"]), constants["a"], constants["b"]
        return b >= 0 and n + a - (b == 0) > 0 and (len(set(data["y"])) > 1 or 2 * (a + b) + n < 1)

    sketch = Sketch((Parameter("k", 0), Parameter("r", 0)), statements, {"y": y}, {"a": 0, "b": 0})
    return Problem(sketch, is_proper, tuple(y))


def autoregression(chance):
    """The flat mean has the coefficient 1 - r, so its integral leaves 1/(1 - r) times a positive continuous factor."""
    y = sample(chance, [0, 1, 2])
    likelihood = observed("y", len(y), law("Normal", "m + r*(x[i] - m)", 1))
    statements = (likelihood, kernel("(1 - r)^a*(1 + r)^b", "r"))
    sketch = Sketch((Parameter("m"), Parameter("r", -1, 1)), statements, {"y": y, "x": [1, *y[:-1]]}, {"a": 0, "b": 0})
    return Problem(sketch, lambda _, constants: constants["a"] > 0 and constants["b"] > -1)
