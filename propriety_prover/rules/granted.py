"""No step may add to what is taken for granted of symbolic data."""

import sympy as sp

from ..model.facts import Facts
from ..model.model import Model
from ..proof.inference import require


def require_same_data(goal: Model, subgoal: Model) -> None:
    """A condition that has lost its unknowns would be taken for granted, though the goal allows data that break it."""
    granted = {part for f in goal.factors for whole in goal.conditions_on_data(f) for part in sp.And.make_args(whole)}
    for factor in subgoal.factors:
        for condition in subgoal.conditions_on_data(factor):
            is_known = granted.issuperset(sp.And.make_args(condition))
            require(is_known or Facts.of(subgoal, factor.plate).holds(condition), f"the data may break {condition}")
