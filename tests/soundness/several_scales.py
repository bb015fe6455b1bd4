"""Families with two scales or a layer of latent variables, where the mass may escape along a diagonal."""

from dataclasses import replace
from itertools import product
from math import inf

from .closed_forms import LIKELIHOODS, counts_of, sample, with_scale
from .geometry import rank, unit
from .priors import parts_of, power_along, scale_prior
from .regressions import Design
from .sketch import Parameter, Problem, Sketch, drawn, kernel, law, observed

# Every power below is linear between these directions of the logarithms.
RAYS = [ray for ray in product([-1, 0, 1], repeat=2) if any(ray)]
# A positive term, and its power of L where its variables are L^a and L^b.
COMBINATIONS = {
    "(a*b)": lambda a, b: a + b,
    "(a/b)": lambda a, b: a - b,
    "(a + b)": max,
    "sqrt(a^2 + b^2)": max,
    "(a*b/(a + b))": min,
    "(a/(1 + b))": lambda a, b: a - max(b, 0),
    "(a + 1/b)": lambda a, b: max(a, -b),
}
# The law of y given u, that of u given s, the upper end of u, and the powers of s in the marginal at 0 and infinity.
LAYERS = [
    (law("Poisson", "u[i]"), law("Gamma", 2, "s"), None, lambda y: (2 * len(y), -sum(y))),
    (law("Poisson", "u[i]"), law("Gamma", "s", "s"), None, lambda y: (len(y) - y.count(0), 0)),
    (law("Poisson", "u[i]"), law("Gamma", "s", 1), None, lambda y: (len(y) - y.count(0), -inf)),
    (law("Poisson", "s*u[i]"), law("Exponential", 1), None, lambda y: (sum(y), -len(y))),
    (law("Binomial", 2, "u[i]"), law("Beta", "s", "s"), 1, lambda y: (y.count(1), 0)),
    (law("Binomial", 2, "u[i]"), law("Beta", 1, "s"), 1, lambda y: (len(y) - y.count(2), -sum(y))),
    (law("Normal", 0, "sqrt(u[i])"), law("InvGamma", 1, "s^2"), None, lambda y: (2 * len(y) - 3 * y.count(0), -len(y))),
]


def two_scales(chance):
    """A likelihood in one positive term, with known powers at its ends, where that term combines two parameters."""
    likelihood, values, powers = chance.choice(LIKELIHOODS)
    term, size = chance.choice(list(COMBINATIONS.items()))
    priors, y = [scale_prior(chance, name) for name in "ab"], sample(chance, values)
    parameters, statements, constants = parts_of(priors)

    def is_proper(data, constants):
        ends = [powers(data["y"]), *(prior.powers(constants) for prior in priors)]
        return all(sum(map(power_along, ends, (size(*ray), *ray))) < 0 for ray in RAYS)

    statements.append(observed("y", len(y), likelihood))
    sketch = Sketch(tuple(parameters), tuple(statements), {"y": y}, constants, counts_of(likelihood))
    return Problem(sketch.substituted({"s": term}), is_proper, tuple(y))


def latent_layer(chance):
    """Conjugate layers, whose marginals are negative binomial, beta-binomial and Student's."""
    likelihood, layer, upper, powers = chance.choice(LAYERS)
    y = sample(chance, [0, 1, 2])
    statements, u = [observed("y", len(y), likelihood), drawn("u", layer, len(y))], Parameter("u", 0, upper, len(y))
    return with_scale(scale_prior(chance, "s"), y, [u], statements, powers, counts_of(likelihood))


def weibull_sample(chance):
    """A log-flat scale leaves k^(n - 1) at 0, and at infinity too if the data are all equal.

    Any higher power of the scale diverges where k is small, and a lower one leaves Gamma(c/k), which is worse.
    """
    y, power = sample(chance, [1, 2, 3]), chance.choice([-1, -1, -1, 0, -0.99, -1.01])
    statements = (
        kernel(f"k^(a - 1)*(1 + k)^(b - a)*s^({power})", "k", "s"),
        observed("y", len(y), law("Weibull", "k", "s")),
    )

    def is_proper(data, constants):
        n, is_tied = len(data["y"]), len(set(data["y"])) == 1
        return power == -1 and constants["a"] + n > 1 and (not is_tied or constants["b"] + n < 1)

    sketch = Sketch((Parameter("k", 0), Parameter("s", 0)), statements, {"y": y}, {"a": 0, "b": 0})
    return Problem(sketch, is_proper, tuple(y))


def common_mean(chance):
    """Two samples of n, each with its own scale. Scales can shrink only if all their data are equal."""
    y, family = sample(chance, [0, 1]), chance.choice(["Normal", "Laplace"])
    priors, n = [scale_prior(chance, f"s{name}") for name in "yz"], len(y)
    parameters, statements, constants = parts_of(priors)
    statements += [observed(name, n, law(family, "m", f"s{name}")) for name in "yz"]

    def is_proper(data, constants):
        powers = dict(zip("yz", (prior.powers(constants) for prior in priors), strict=True))

        def passes(moving):
            lo, hi = map(sum, zip(*map(powers.get, moving), strict=True))
            rows, is_tied = n * len(moving), len({value for name in moving for value in data[name]}) == 1
            return hi < rows - (moving == "yz") and (not is_tied or lo > rows - 1)

        return all(map(passes, ["y", "z", "yz"]))

    data = {"y": y, "z": chance.choices([0, 1], k=n)}
    return Problem(Sketch((*parameters, Parameter("m")), tuple(statements), data, constants), is_proper)


def coupled_scales(chance):
    """A mixed model whose two scales have dependent priors. The marginal has the powers of `mixed_model`."""
    design, coupling = (
        Design(chance, chance.randint(2, 6), chance.choice([0, 0, 1]), 1),
        chance.choice(["ratio", "sum"]),
    )
    priors, n = [scale_prior(chance, name) for name in ("s", "sg")], design.rows
    sketch = design.sketch(priors, [observed("y", n, law("Normal", design.predictor, "s"))], design.outcomes(chance))
    *others, effects, first, second = sketch.statements
    if coupling == "ratio":
        effects = effects.mapped(lambda term: term.replace("sg", "s*sg"))
    else:
        others.append(kernel("1/(s^2 + sg^2)"))

    def is_proper(data, constants):
        fixed, blocks = (
            design.fixed_columns(data),
            [[unit(row, n) for row in range(n)], design.effect_columns(data, "g")],
        )

        def power(ray):
            span = fixed + [c for block, t in zip(blocks, ray, strict=True) if t == max(0, *ray) for c in block]
            fits = rank([*span, data["y"]]) == rank(span)
            marginal = len(fixed) - rank(span) if max(ray) > 0 else n - rank(span) if fits else -inf
            own = (ray[0], ray[1] - ray[0]) if coupling == "ratio" else ray
            prior = sum(map(power_along, (one.powers(constants) for one in priors), own))
            return marginal + prior - 2 * max(ray) * (coupling == "sum")

        return rank(fixed) == len(fixed) and all(power(ray) < 0 for ray in RAYS if ray[0] * ray[1] >= 0)

    return Problem(replace(sketch, statements=(*others, effects, first, second)), is_proper)
