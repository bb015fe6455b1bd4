"""Regressions and mixed models on tiny, often degenerate, designs. The answers come from ranks and linear programs."""

from .geometry import cone_dimension, rank, subsets, unit
from .priors import parts_of, scale_prior
from .sketch import Parameter, Problem, Sketch, Statement, drawn, law, observed


class Design:
    """A predictor with coefficients and effects. The effects of "g" are "ug", and their scale is "sg"."""

    def __init__(self, chance, rows, covariates, groupings):
        self.rows, self.data = rows, {}
        self.coefficients = {"a": None} if chance.random() < 0.85 or not covariates + groupings else {}
        for name in "xz"[:covariates]:
            self.data[name] = chance.choices([-1, 0, 0, 1, 1, 2], k=rows)
            self.coefficients[f"b{name}"] = name
        self.levels = {name: chance.randint(1, 4) for name in "gh"[:groupings]}
        self.slopes = {name: "x" if covariates and chance.random() < 0.25 else None for name in self.levels}
        for name, count in self.levels.items():
            self.data[name] = [chance.randint(1, count) for _ in range(rows)]

    @property
    def predictor(self):
        terms = [*self.coefficients.items(), *((f"u{name}[{name}[i]]", x) for name, x in self.slopes.items())]
        return " + ".join(f"{term}*{x}[i]" if x else term for term, x in terms)

    def fixed_columns(self, data):
        return [data[x] if x else [1] * self.rows for x in self.coefficients.values()]

    def effect_columns(self, data, name):
        weights = data[self.slopes[name]] if self.slopes[name] else [1] * self.rows
        pairs = list(zip(data[name], weights, strict=True))
        return [[weight * (group == level + 1) for group, weight in pairs] for level in range(self.levels[name])]

    def sketch(self, priors, statements, y, positive=(), counts=(), others=()):
        parameters, scale_priors, constants = parts_of(priors)
        parameters += others
        parameters += [Parameter(name, 0 if name in positive else None) for name in self.coefficients]
        parameters += [Parameter(f"u{name}", size=count) for name, count in self.levels.items()]
        effects = [drawn(f"u{name}", law("Normal", 0, f"s{name}"), count) for name, count in self.levels.items()]
        statements = (*statements, *effects, *scale_priors)
        return Sketch(tuple(parameters), statements, self.data | {"y": y}, constants, counts, tuple(self.levels))

    def in_matrices(self, sketch, is_marginal):
        """With normal errors, and perhaps as one multivariate normal, the effects being integrated out."""
        blocks = {f"Z{name}": self.effect_columns(self.data, name) for name in self.levels}
        blocks["X"] = self.fixed_columns(self.data)
        data = {name: list(map(list, zip(*columns, strict=True))) for name, columns in blocks.items()}
        parameters = [one for one in sketch.parameters if one.name not in self.coefficients]
        priors = [one for one in sketch.statements if one.prior_of]
        if is_marginal:
            spreads = (f"s{name}^2*(Z{name} @ Z{name}')" for name in self.levels)
            outcome = law("MvNormal", "X @ b", " + ".join([f"s^2*identity({self.rows})", *spreads]))
            parameters, priors = [one for one in parameters if not one.size], [one for one in priors if not one.rows]
        else:
            outcome = law("Normal", " + ".join(["X @ b", *(f"Z{name} @ u{name}" for name in self.levels)]), "s")
        parameters.append(Parameter("b", size=len(self.coefficients)))
        statements = (Statement("y", (outcome,)), *priors)
        return Sketch(tuple(parameters), statements, data | {"y": sketch.data["y"]}, sketch.constants)

    def outcomes(self, chance):
        """Often an exact fit by some of the columns."""
        if chance.random() < 0.6:
            return chance.choices([0, 1, 2, 3], k=self.rows)
        columns = self.fixed_columns(self.data)
        for name in self.levels:
            columns += self.effect_columns(self.data, name) * (chance.random() < 0.5)
        weights = chance.choices([0, 1, 2], k=len(columns))
        return [sum(w * column[row] for w, column in zip(weights, columns, strict=True)) for row in range(self.rows)]


def mixed_model(chance):
    """With r(S) the rank that the effects in S add to X, the marginal falls like L^-r(S) as their scales grow.

    As they shrink it vanishes fast unless the other effects T fit y exactly, and then it grows like L^(n - p - r(T)).
    The errors count as effects whose design is the identity. Laws with exponential tails give the same powers.
    """
    design = Design(chance, chance.randint(2, 6), chance.choice([0, 0, 1, 1, 2]), chance.choice([0, 1, 1, 1, 2]))
    priors = {name: scale_prior(chance, f"s{name}") for name in ["", *design.levels]}
    n, family = design.rows, chance.choice(["Normal"] * 4 + ["Laplace", "Logistic"])

    def is_proper(data, constants):
        data = design.data | data
        fixed = design.fixed_columns(data)
        effects = {name: design.effect_columns(data, name) for name in design.levels}
        effects[""] = [unit(row, n) for row in range(n)]

        def passes(moving):
            lo, hi = map(sum, zip(*(priors[name].powers(constants) for name in moving), strict=True))
            inside = fixed + [column for name in moving for column in effects[name]]
            outside = fixed + [column for name in effects if name not in moving for column in effects[name]]
            fits = rank([*outside, data["y"]]) == rank(outside)
            return hi < rank(inside) - len(fixed) and (not fits or lo > n - rank(outside))

        return rank(fixed) == len(fixed) and all(map(passes, subsets(priors)))

    likelihood = observed("y", n, law(family, design.predictor, "s"))
    sketch = design.sketch(list(priors.values()), [likelihood], design.outcomes(chance))
    if design.coefficients and chance.random() < 0.3:
        sketch = design.in_matrices(sketch, is_marginal=chance.random() < 0.3)
    return Problem(sketch, is_proper)


def student_ties(chance):
    """If k rows of rank r can be fitted exactly, the marginal has a term s^(df (n - k) - k + r) at 0."""
    design = Design(chance, chance.randint(2, 5), chance.choice([0, 1]), 0)
    prior, n, df = scale_prior(chance, "s"), design.rows, chance.choice([1, 1, 2, 3, 0.5])

    def is_proper(data, constants):
        lo, hi = prior.powers(constants)
        rows = list(zip(*design.fixed_columns(data), data["y"], strict=True))
        ranks = ((len(some), rank(some), rank([row[:-1] for row in some])) for some in subsets(rows))
        worst = min([df * n, *(df * (n - k) - k + r for k, with_y, r in ranks if with_y == r)])
        p = len(design.coefficients)
        return rank(design.fixed_columns(data)) == p and hi < n - p and lo > -worst

    likelihood = observed("y", n, law("StudentT", df, design.predictor, "s"))
    return Problem(design.sketch([prior], [likelihood], design.outcomes(chance)), is_proper)


def generalised_linear(chance):
    """Proper iff no direction of the flat coefficients keeps every outcome likely, and each set of scales passes.

    As a set of scales grows, the marginal has the power dim C - W: C is the cone of such directions when the W
    coefficients under those scales are free. A Student prior is a normal one with a scale whose tail has the power -df.
    """
    design = Design(chance, chance.randint(2, 6), chance.choice([0, 1, 1, 2]), chance.choice([0, 0, 1]))
    priors = [scale_prior(chance, f"s{name}") for name in design.levels]
    link, most = chance.choice(["inv_logit", "inv_logit", "Phi", "inv_cloglog"]), chance.choice([1, 1, 2, None])
    mean = f"{link if most else 'exp'}({design.predictor})"
    outcome = {1: law("Bernoulli", mean), 2: law("Binomial", 2, mean), None: law("Poisson", mean)}[most]
    kinds = {name: chance.choice(["flat"] * 5 + ["positive", "normal", 1, 2]) for name in design.coefficients}
    laws = {"normal": law("Normal", 0, 2), 1: law("Cauchy", 0, 2), 2: law("StudentT", 2, 0, 1)}

    def is_proper(data, constants):
        columns = dict(zip(kinds, design.fixed_columns(data), strict=True))
        flat = [name for name, kind in kinds.items() if kind in ("flat", "positive")]
        blocks = [([columns[name]], -kind) for name, kind in kinds.items() if kind in (1, 2)]
        blocks += [(design.effect_columns(data, "g"), prior.powers(constants)[1]) for prior in priors]

        def dimension(freed):
            free = [columns[name] for name in flat] + freed
            rows = [([column[row] for column in free], y) for row, y in enumerate(data["y"])]
            walls = [row for row, y in rows if y > 0] + [[-x for x in row] for row, y in rows if y != most]
            walls += [unit(place, len(free)) for place, name in enumerate(flat) if kinds[name] == "positive"]
            return cone_dimension(walls, len(free))

        def passes(moving):
            freed = [column for block, _ in moving for column in block]
            return dimension(freed) - len(freed) + sum(hi for _, hi in moving) < 0

        near_zero = all(prior.powers(constants)[0] > 0 for prior in priors)
        return near_zero and dimension([]) == 0 and all(map(passes, subsets(blocks)))

    statements = [observed("y", design.rows, outcome)]
    statements += [drawn(name, laws[kind]) for name, kind in kinds.items() if kind in laws]
    y = chance.choices(range(most + 1) if most else [0, 0, 1, 3], k=design.rows)
    positive = [name for name, kind in kinds.items() if kind == "positive"]
    return Problem(design.sketch(priors, statements, y, positive, ("y",)), is_proper)
