"""Offers the scalars that meet only unknowns of bounded range, the unbounded ones first."""

from collections.abc import Iterator

import sympy as sp

from ...maths.encoding import encode
from ...model.facts import is_short
from ...model.model import Model
from ...proof.inference import Witness
from ...rules.boundary.compact import is_bounded, partners_of
from .pivots import poles_of

MOST_OFFERS = 2


def witnesses(goal: Model) -> Iterator[Witness]:
    if any(map(is_bounded, goal.variables)) and all(is_short(factor.kernel) for factor in goal.factors):
        scalars = sorted((variable for variable in goal.variables if not variable.shape), key=is_bounded)
        found = [v for v in scalars if (partners := partners_of(goal, v)) and all(map(is_bounded, partners))]
        for variable in found[:MOST_OFFERS]:
            poles = {pole.end for pole in poles_of(goal, variable) if pole.end.is_Rational}
            cuts = sorted(pole for pole in poles if sp.And(*variable.domain.conditions(pole)) is sp.true)
            yield {"variable": variable.name, "cuts": list(map(encode, cuts))}
