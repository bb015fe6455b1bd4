"""A mixture's likelihood is a sum over the allocations of its data, so it is integrable iff every term is."""

from itertools import product

from .closed_forms import sample
from .geometry import unit
from .inequalities import Row, is_finite
from .priors import parts_of, scale_prior
from .sketch import Parameter, Problem, Sketch, drawn, kernel, law, observed


def two_components(chance):
    """Each location and scale is a component's own, or shared, or fixed. A term is then a linear model."""
    means, scales = chance.choice(["ab", "ab", "aa", "a0"]), chance.choice(["st", "ss", "ss", "s1"])
    locations, y = sorted(set(means) - {"0"}), sample(chance, [0, 1, 2, 3])
    with_prior = [name for name in locations if chance.random() < (0.4 if means == "aa" else 0.9)]
    priors = {name: scale_prior(chance, name) for name in sorted(set(scales) - {"1"})}
    parameters, statements, constants = parts_of(list(priors.values()))
    laws = [law(chance.choice(["Normal"] * 3 + ["Laplace"]), *pair) for pair in zip(means, scales, strict=True)]
    statements += [observed("y", len(y), *laws, share="w"), *(drawn(name, law("Normal", 0, 1)) for name in with_prior)]

    def is_proper(data, constants):
        powers = {name: prior.powers(constants) for name, prior in priors.items()}
        slopes = [[int(name == mean) for name in locations] for mean in means]
        rows = [Row("density", unit(locations.index(name), len(locations))) for name in with_prior]
        choices = ([Row("density", slopes[k], y, scales[k]) for k in (0, 1)] for y in data["y"])
        return all(is_finite([*rows, *term], len(locations), powers) for term in product(*choices))

    parameters += [*map(Parameter, locations), Parameter("w", 0, 1)]
    return Problem(Sketch(tuple(parameters), tuple(statements), {"y": y}, constants), is_proper, tuple(y))


def extra_zeros(chance):
    """The point mass takes any number of the zeros, or in a hurdle model all of them."""
    y, prior, is_hurdle = sample(chance, [0, 0, 1, 2]), scale_prior(chance, "s"), chance.random() < 0.4
    counts = law("Poisson", "s", least=1 if is_hurdle else None)
    likelihood = observed("y", len(y), law("PointMass", 0), counts, share="w")

    def is_proper(data, constants):
        y, (lo, hi) = data["y"], prior.powers(constants)
        zeros, others = y.count(0), len(y) - y.count(0)
        weight_passes = constants["a"] + zeros * is_hurdle > 0 and constants["b"] + others > 0
        return weight_passes and lo + sum(y) - others * is_hurdle > 0 and (others > 0 or hi < 0)

    statements = (likelihood, prior.statement, kernel("w^(a - 1)*(1 - w)^(b - 1)", "w"))
    constants = prior.constants | {"a": 0, "b": 0}
    sketch = Sketch((prior.parameter, Parameter("w", 0, 1)), statements, {"y": y}, constants, ("y",))
    return Problem(sketch, is_proper, tuple(y))
