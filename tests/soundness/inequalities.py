"""Models whose factors each ask for a linear equation or inequality, up to a scale. Linear programs give the answer."""

from math import log2
from typing import NamedTuple

from .geometry import cone_dimension, subsets, unit
from .priors import parts_of, scale_prior
from .regressions import Design
from .sketch import Parameter, Problem, Sketch, Statement, drawn, kernel, law, observed


class Row(NamedTuple):
    """A density asks that slopes . x = offset, and a probability that slopes . x >= offset. A cut insists on it."""

    kind: str
    slopes: list
    offset: object = 0
    scale: str = "1"


def is_finite(rows, size, powers):
    """For `size` flat locations x, factors with exponential tails, and scales whose priors have these powers.

    As a set of scales grows, x ranges over the cone that the other rows leave. As it shrinks, x must stay near the
    polyhedron where its own rows hold. Each density in the set divides by its scale.
    """

    def dimension(rows, has_offsets):
        """With a last coordinate that multiplies the offsets, and is 0 if there are none."""
        walls = [[*row.slopes, -row.offset] for row in rows]
        walls += [[-x for x in wall] for wall, row in zip(walls, rows, strict=True) if row.kind == "density"]
        walls += [unit(size, size + 1), unit(size, size + 1, 1 if has_offsets else -1)]
        return cone_dimension(walls, size + 1)

    def passes(moving):
        lo, hi = map(sum, zip(*map(powers.get, moving), strict=True))
        own = [row for row in rows if row.scale in moving or row.kind == "cut"]
        densities, fits = sum(row.kind == "density" for row in own), dimension(own, True)
        going_up = dimension([row for row in rows if row.scale not in moving], False) - densities + hi < 0
        return going_up and (fits == dimension(own, False) or densities - size + fits - 1 < lo)

    return dimension(rows, False) == 0 and all(map(passes, subsets(powers)))


def _predictor_rows(design, data, more):
    """Each observation's slopes, and the rows of the effects' priors, with `more` locations after the design's own."""
    fixed = design.fixed_columns(data)
    columns = fixed + [column for name in design.levels for column in design.effect_columns(data, name)]
    size = len(columns) + more
    slopes = [[column[row] for column in columns] + [0] * more for row in range(design.rows)]
    return slopes, [Row("density", unit(place, size), 0, "sg") for place in range(len(fixed), len(columns))], size


def censored(chance):
    """Tobit models, and accelerated failure times, which are the same in the logarithm of the time."""
    design = Design(chance, chance.randint(2, 5), chance.choice([0, 1, 1]), chance.choice([0, 0, 0, 1]))
    priors = {name: scale_prior(chance, name) for name in ["s", *(f"s{name}" for name in design.levels)]}
    family = chance.choice(["Normal", "Normal", "Logistic", "LogNormal", "Weibull"])
    arguments = ("1/s", f"exp({design.predictor})") if family == "Weibull" else (design.predictor, "s")
    y, is_time = design.outcomes(chance), family in ("LogNormal", "Weibull")
    design.data["side"] = chance.choices([-1, 0, 0, 0, 1, 1], k=design.rows)

    def is_proper(data, constants):
        slopes, rows, size = _predictor_rows(design, data, 0)
        for row, y, side in zip(slopes, data["y"], data["side"], strict=True):
            sign, offset = side or 1, round(log2(y), 6) if is_time else y
            rows.append(Row("probability" if side else "density", [sign * x for x in row], sign * offset, "s"))
        return is_finite(rows, size, {name: prior.powers(constants) for name, prior in priors.items()})

    likelihood = observed("y", design.rows, law(family, *arguments), side="side[i]")
    y = [2.0**value for value in y] if is_time else y
    return Problem(design.sketch(list(priors.values()), [likelihood], y, counts=("side",)), is_proper)


def ordinal(chance):
    """The likelihood is log-concave, and of order 1 where each predictor lies well between its cut points."""
    design = Design(chance, chance.randint(3, 7), chance.choice([1, 1, 2]), chance.choice([0, 0, 0, 1]))
    cuts, are_flat = chance.choice([1, 2, 2, 3]), chance.random() < 0.7
    if are_flat and chance.random() < 0.9:
        design.coefficients.pop("a", None)
    priors = {f"s{name}": scale_prior(chance, f"s{name}") for name in design.levels}

    def is_proper(data, constants):
        slopes, rows, size = _predictor_rows(design, data, cuts)
        points = [unit(place, size) for place in range(size - cuts, size)]
        rows += [Row("cut", _minus(points[k], points[k - 1])) for k in range(1, cuts)]
        rows += [Row("density", point) for point in points if not are_flat]
        for row, y in zip(slopes, map(int, data["y"]), strict=True):
            rows += [Row("probability", _minus(row, point)) for point in points[: y - 1]]
            rows += [Row("probability", _minus(point, row)) for point in points[y - 1 :]]
        return is_finite(rows, size, {name: prior.powers(constants) for name, prior in priors.items()})

    family = chance.choice(["OrderedLogistic", "OrderedProbit"])
    statements = [observed("y", design.rows, law(family, design.predictor, "c"))]
    statements += [] if are_flat else [drawn("c", law("Normal", 0, 2), cuts)]
    y, points = chance.choices(range(1, cuts + 2), k=design.rows), Parameter("c", size=cuts, kind="ordered")
    return Problem(design.sketch(list(priors.values()), statements, y, counts=("y",), others=[points]), is_proper)


def _minus(one, other):
    return [a - b for a, b in zip(one, other, strict=True)]


def nominal(chance):
    """A softmax of three classes asks that the chosen one be ahead of each rival."""
    n, with_prior = chance.randint(3, 7), [name for name in "abcd" if chance.random() < 0.3]
    data = {"y": chance.choices([1, 2, 3], k=n), "x": chance.choices([-1, 0, 1], k=n)}

    def is_proper(data, _):
        rows = [Row("density", unit("abcd".index(name), 4)) for name in with_prior]
        for y, x in zip(map(int, data["y"]), data["x"], strict=True):
            classes = [[0, 0, 0, 0], [1, x, 0, 0], [0, 0, 1, x]]
            rows += [Row("probability", _minus(classes[y - 1], rival)) for rival in classes]
        return is_finite(rows, 4, {})

    statements = [observed("y", n, law("CategoricalLogit", "[0, a + b*x[i], c + d*x[i]]"))]
    statements += [drawn(name, law("Normal", 0, 2)) for name in with_prior]
    return Problem(Sketch(tuple(map(Parameter, "abcd")), tuple(statements), data, counts=("y",)), is_proper)


# Any of these together leave a region round (1.1, 1.5).
CUTS = {
    "(a < b)": Row("cut", [-1, 1]),
    "(a > 1)": Row("cut", [1, 0], 1),
    "(b > 0)": Row("cut", [0, 1]),
    "(a + b < 3)": Row("cut", [-1, -1], -3),
}


def several_factors(chance):
    """Densities, probabilities and cuts written by hand, on two locations and up to two scales."""
    priors = {name: scale_prior(chance, name) for name in "st"[: chance.randint(1, 2)]}
    parameters, statements, constants = parts_of(list(priors.values()))
    cuts = chance.sample(sorted(CUTS), chance.choice([0, 1, 1, 2]))
    statements += map(kernel, cuts)
    rows = [CUTS[cut] for cut in cuts]
    for _ in range(chance.randint(2, 5)):
        slopes = chance.choice([[1, 0], [0, 1], [-1, 0], [0, -1], [1, -1], [-1, 1], [1, 1]])
        offset, scale = chance.choice([0, 0, 1]), chance.choice([*priors, *priors, "1"])
        location = f"({slopes[0]})*a + ({slopes[1]})*b"
        if chance.random() < 0.3:
            rows.append(Row("probability", slopes, offset, scale))
            statements.append(kernel(f"{chance.choice(['Phi', 'inv_logit'])}(({location} - {offset})/{scale})"))
        else:
            rows.append(Row("density", slopes, offset, scale))
            statements.append(Statement(location, (law(chance.choice(["Normal", "Laplace"]), offset, scale),)))

    def is_proper(_, constants):
        return is_finite(rows, 2, {name: prior.powers(constants) for name, prior in priors.items()})

    return Problem(Sketch((*parameters, *map(Parameter, "ab")), tuple(statements), constants=constants), is_proper)
