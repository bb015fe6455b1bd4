"""Finds positive scalars with the prior dx/x, whose logarithms are flat locations that a few rows can confine."""

from collections.abc import Iterator

from ...model.model import Model
from ...model.quantities import POSITIVE
from ...proof.inference import Witness
from ...rules.domain.substitute import check
from ..bounds import confine


def witnesses(goal: Model) -> Iterator[Witness]:
    scalars = {v.symbol: v.name for v in goal.variables if v.domain == POSITIVE and not v.shape}
    for factor in goal.factors:
        if not factor.plate and (name := scalars.get(1 / factor.kernel)):
            witness = {"variable": name, "function": "log"}
            (after,) = check(goal, witness).subgoals
            if any(after.variables[-1].name in found["locations"] for found in confine.witnesses(after)):
                yield witness
