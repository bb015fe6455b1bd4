"""Mixtures of peaked laws are harmless unless a component can fit more observations than it has coefficients.

Let each location be linear in p coefficients of its own, and let it fit at most p observations at once. For a plain
mean that says that no two observations are equal. At all others its components are at most C / |residual| <= C,
whatever their scales. So the likelihood is at most C times a sum of products of densities, with independent residuals
in each. Against bounded, independent, proper priors on the coefficients each product has a bounded integral.

Ties do no harm either if the components are normal with one scale s, and have fewer means than there are values: one
observation is then far from every mean, and exp(-c / s^2) outweighs every power of s.

The witness names the "factors". It lists the "locations" with the factors that are their laws, or none for one scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import sympy as sp

from ...maths.terms import mentions, name_of, separate
from ...model.affine import Columns, affine
from ...model.factors import Factor
from ...model.model import Model
from ...model.quantities import Variable
from ...proof.inference import Declined, Inference, Witness, bounded_above, require
from .ceilings import Ceiling, ceiling, under_ceilings
from .components import Densities, densities_of
from .generative import draws_for
from .observations import check_distinct, check_general_position, tie_sizes
from .shapes import Shape
from .witness import factors_at


@dataclass(frozen=True)
class Findings:
    outcome: sp.Expr
    locations: tuple[Variable, ...] = ()
    ceilings: tuple[Ceiling, ...] = ()
    is_regression: bool = False


def check(goal: Model, witness: Witness) -> Inference:
    factors = factors_at(goal, witness["factors"])
    require(factors, "No mixture is named.")
    samples = [(factor, densities_of(goal, factor)) for factor in factors]
    shapes = [shape for _, densities in samples for shape in densities.shapes]
    indices = [limit.symbol.name for factor in factors for limit in factor.plate]
    is_regression = any(mentions(shape.location, indices) for shape in shapes)
    observations, outcome = [(factor, densities.outcome) for factor, densities in samples], shapes[-1].outcome
    if not witness["locations"]:
        _require_one_scale(goal, samples, indices)
        means = {shape.location for shape in shapes}
        require(not is_regression and len(tie_sizes(goal, observations)) > len(means), "The means may fit every value.")
        return bounded_above(goal.changed(dropping=factors), findings=Findings(outcome))

    locations = tuple(goal.unknowns[name] for name, _ in witness["locations"])
    block = frozenset(variable.name for variable in locations)
    require(len(block) == len(locations) and all(v.is_plain for v in locations), "A location is not a real number.")
    require(all(shape.is_peaked for shape in shapes), "A component is not peaked at its location.")
    require(not any(mentions(sp.Tuple(s.scale, *s.form), block) for s in shapes), "A scale depends on a location.")
    if is_regression:
        require(len(factors) == 1, "The regressions are written in several parts.")
        _require_own_lines(goal, factors[0], shapes, locations)
    else:
        require(all(_is_entry(shape.location, block) for shape in shapes), "A location is not one parameter.")
    is_generic = not is_regression and check_distinct(goal, observations)

    priors = factors_at(goal, [position for _, positions in witness["locations"] for position in positions])
    for variable, (_, positions) in zip(locations, witness["locations"], strict=True):
        for draw in draws_for(goal, variable, factors_at(goal, positions)):
            is_alone = draw.factor.law and draw.factor.law.outcome == draw.entry and not mentions(draw.parents, block)
            require(is_alone and draw.weight == 1, "The locations' laws are not independent.")
    ceilings = [ceiling(goal, prior, frozenset(goal.unknowns)) for prior in priors]
    rest = goal.changed(dropping=[*factors, *priors])
    others = [ceiling(goal, other, block) for other in rest.factors_on(*block)]
    findings = Findings(outcome, locations, (*ceilings, *others), is_regression)
    return bounded_above(under_ceilings(rest, others, without=block), is_generic=is_generic, findings=findings)


def _is_entry(term: sp.Expr, block: frozenset[str]) -> bool:
    return isinstance(term, sp.Symbol | sp.Indexed) and name_of(term) in block


def _require_one_scale(goal: Model, samples: Sequence[tuple[Factor, Densities]], indices: list[str]) -> None:
    shapes = [shape for _, densities in samples for shape in densities.shapes]
    require(all(shape.spread for shape in shapes), "A component has heavy tails.")
    scales = {separate(shape.scale, goal.unknowns)[1] for shape in shapes}
    require(len(scales) == 1 and not mentions(*scales, indices), "The components have several scales.")
    require(not any(densities.has_floor for _, densities in samples), "A component does not fall away.")


def _require_own_lines(goal: Model, factor: Factor, shapes: list[Shape], locations: tuple[Variable, ...]) -> None:
    require(all(variable.size.is_Integer for variable in locations), "A size is not given.")
    columns, used = Columns(locations), []
    for residual in dict.fromkeys(shape.residual for shape in shapes):
        design = affine(goal, factor.plate, residual, columns)
        if design is None or design.is_symbolic:
            raise Declined("A location is not linear, or the data are not given.")
        used.append(check_general_position(design))
    require(all(one.isdisjoint(other) for one, other in combinations(used, 2)), "Two components share a coefficient.")
