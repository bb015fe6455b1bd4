"""Finds the s of a scale s exp(z.g), whose logarithm is the intercept of a regression on the log scale."""

from collections.abc import Iterator

from ...model.model import Model
from ...model.quantities import POSITIVE, REAL
from ...proof.inference import Witness
from ...rules.ray.logarithm import check
from . import dispersion


def witnesses(goal: Model) -> Iterator[Witness]:
    """Only if the result has the corners that `dispersion` looks for."""
    for factor in goal.factors:
        domains = {name: goal.unknowns[name].domain for name in dispersion.log_scales(goal, factor)}
        if set(domains.values()) == {POSITIVE, REAL}:
            witness = {"variables": [name for name, domain in domains.items() if domain == POSITIVE]}
            if any(dispersion.witnesses(*check(goal, witness).subgoals)):
                yield witness
