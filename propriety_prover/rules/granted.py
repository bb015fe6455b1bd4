"""What is taken for granted of symbolic data, and that no step may add to it."""

import sympy as sp

from ..maths.terms import mentions
from ..model.factors import Factor
from ..model.facts import Facts
from ..model.model import Model
from ..proof.inference import require


def conditions_on_data(goal: Model, factor: Factor) -> list[sp.Basic]:
    """Symbolic data are taken to lie in the support."""
    data = [known.name for known in goal.symbolic.values() if known.is_data]
    return [condition for condition in factor.support if mentions(condition, data) and not goal.unknowns_in(condition)]


def require_same_data(goal: Model, subgoal: Model) -> None:
    """A condition that has lost its unknowns would be taken for granted, though the goal allows data that break it."""
    granted = {part for f in goal.factors for whole in conditions_on_data(goal, f) for part in sp.And.make_args(whole)}
    for factor in subgoal.factors:
        for condition in conditions_on_data(subgoal, factor):
            is_known = granted.issuperset(sp.And.make_args(condition))
            require(is_known or Facts.of(subgoal, factor.plate).holds(condition), f"the data may break {condition}")
