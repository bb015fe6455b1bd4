"""Each factor that holds the exponential of a recurrence."""

from collections.abc import Iterator

import sympy as sp

from ...maths.functions import Fold
from ...model.model import Model
from ...proof.inference import Witness


def witnesses(goal: Model) -> Iterator[Witness]:
    for position, factor in enumerate(goal.factors):
        if factor.law is None and any(isinstance(power.args[0], Fold) for power in factor.kernel.atoms(sp.exp)):
            yield {"factor": position}
