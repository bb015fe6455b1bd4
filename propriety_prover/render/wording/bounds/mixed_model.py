"""Reads a goal as the mixed model of Rubio, for the table of published conditions. No proof rests on it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import sympy as sp
from flint import fmpq_mat

from ....maths.functions import Phi, Rank
from ....maths.terms import name_of, names_in, powers
from ....model.affine import Columns, affine, affine_terms
from ....model.factors import Factor, Law
from ....model.model import Model

MOST_CELLS = 200_000  # of a design whose rank is worth working out for a table
EFFECTS = ("Normal", "TwoPieceNormal", "SkewNormal", "FerreiraSteel")


@dataclass(frozen=True)
class Batch:
    """`size` values under one law, whose scale has the prior s^-(2a + 1) exp(-b / s^2), or else a proper one."""

    law: Law
    size: sp.Expr
    a: sp.Expr = sp.nan
    b: sp.Expr = sp.nan

    @property
    def has_power_prior(self) -> bool:
        return self.a is not sp.nan

    @property
    def scale(self) -> sp.Expr:
        return self.law.arguments[1]


@dataclass(frozen=True)
class MixedModel:
    goal: Model
    data: Factor
    predictor: sp.Expr
    errors: Batch | None
    effects: tuple[Batch, ...]
    fixed: tuple[str, ...]

    @property
    def p(self) -> sp.Expr:
        return sum(self.goal.unknowns[name].size for name in self.fixed)

    @property
    def rank(self) -> sp.Expr | None:
        """Of X and Z side by side."""
        names = [*self.fixed, *(name_of(batch.law.outcome) for batch in self.effects)]
        if not self.data.size.is_Integer:
            matrices = [known.base for known in self.goal.symbolic.values() if len(known.shape) == 2]
            return Rank(*(base for base in matrices if name_of(base) in names_in(self.predictor))) if matrices else None
        columns = Columns.of(self.goal, names)
        design = affine(self.goal, self.data.plate, self.predictor, columns)
        if design is None or design.size * columns.width > MOST_CELLS:
            return None
        rows = design.homogeneous.exact(range(design.size))
        cells = [row.values.get(column, 0) for row in rows for column in range(columns.width)]
        return (
            None if any(row.radii for row in rows) else sp.Integer(fmpq_mat(design.size, columns.width, cells).rank())
        )

    @property
    def mixed_groups(self) -> int | None:
        """In a one-way probit model, how many groups have both a success and a failure."""
        rows = self.goal.rows(self.data.plate)
        is_one_way = len(self.effects) == self.p == 1 and all(t.is_Symbol or t.is_Indexed for t in self.predictor.args)
        if not is_one_way or rows is None or self.data.law is None or not rows.knows(self.data.law.outcome):
            return None
        groups, y = rows.classes(self.predictor)[1], rows.floats(self.data.law.outcome)
        return len(np.intersect1d(groups[y == 0], groups[y == 1]))


def mixed_model(goal: Model) -> MixedModel | None:
    laws = [(factor, factor.law) for factor in goal.factors if factor.law and not factor.law.is_truncated]
    observed = [(factor, law) for factor, law in laws if not goal.unknowns_in(law.outcome)]
    if len(observed) != 1:
        return None
    data, law = observed[0]
    is_probit = law.family == "Bernoulli" and isinstance(law.arguments[0], Phi)
    predictor = law.arguments[0].args[0] if is_probit else law.arguments[0]
    names = goal.unknowns_in(predictor)
    drawn = [factor for factor, other in laws if factor is not data and goal.unknowns_in(other.outcome) & names]
    effects, errors = [_batch(goal, factor) for factor in drawn], None if is_probit else _batch(goal, data)
    fixed = sorted(names.difference(*(factor.names for factor in goal.factors if factor is not data)))
    is_centred = all(batch and batch.law.outcome.is_Indexed and batch.law.arguments[0] == 0 for batch in effects)
    is_linear = affine_terms(predictor, names) is not None and len(fixed) + len(effects) == len(names)
    if not (is_centred and is_linear and (is_probit or (errors and errors.has_power_prior and law.family == "Normal"))):
        return None
    return MixedModel(goal, data, predictor, errors, tuple(filter(None, effects)), tuple(fixed))


def _batch(goal: Model, factor: Factor) -> Batch | None:
    law = factor.law
    if law is None or law.family not in EFFECTS or not (scale := law.arguments[1]).is_Symbol:
        return None
    priors = [other for other in goal.factors_on(scale.name) if other is not factor]
    if scale.name not in goal.unknowns:
        return None
    if (found := _power_and_damping(priors, scale)) is None:
        return Batch(law, factor.size) if all(prior.law and prior.law.is_normalised for prior in priors) else None
    return Batch(law, factor.size, sp.expand(-(found[0] + 1) / 2), found[1])


def _power_and_damping(priors: Iterable[Factor], scale: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    power = damping = sp.S.Zero
    for base, exponent in (piece for prior in priors for piece in powers(prior.kernel)):
        if base == scale:
            power += exponent
        elif base is sp.E and not (b := -exponent * scale**2).has(scale):
            damping += b
        elif (base**exponent).has(scale):
            return None
    return power, damping
