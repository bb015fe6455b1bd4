"""Observed normal vectors with an unknown covariance, whose mean holds a parameter with no proper prior."""

from collections.abc import Iterator

from ...model.model import Model
from ...proof.inference import Witness
from ..bounds.priors import laws_of
from .normals import normals


def witnesses(goal: Model) -> Iterator[Witness]:
    for position, normal in normals(goal):
        is_observed = goal.unknowns_in(normal.matrix) and not goal.unknowns_in(normal.outcome)
        if is_observed and goal.unknowns_in(normal.mean) - laws_of(goal, goal.variables).keys():
            yield {"factor": position}
