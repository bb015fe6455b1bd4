"""Vectors with a multivariate law, or behind a Cholesky factor, that enter one other factor."""

from collections.abc import Iterator

from ...maths.functions import CholeskyEntry
from ...model.model import Model
from ...proof.inference import Witness


def witnesses(goal: Model) -> Iterator[Witness]:
    for variable in goal.variables:
        positions = [k for k, factor in enumerate(goal.factors) if variable.name in factor.names]
        if len(variable.shape) == 1 and len(positions) == 2:
            for prior, noise in (positions, positions[::-1]):
                law, is_whitened = goal.factors[prior].law, goal.factors[noise].kernel.has(CholeskyEntry)
                if law and (law.distribution.is_multivariate or is_whitened):
                    yield {"variable": variable.name, "prior": prior, "noise": noise}
