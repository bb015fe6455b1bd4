"""Every multivariate normal sample."""

from collections.abc import Iterator

from ...model.model import Model
from ...proof.inference import Witness
from .normals import normals


def witnesses(goal: Model) -> Iterator[Witness]:
    yield from ({"factor": position} for position, normal in normals(goal) if not goal.unknowns_in(normal.outcome))
