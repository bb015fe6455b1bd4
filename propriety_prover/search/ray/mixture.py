"""Finds negative powers of sums of several squares."""

from collections.abc import Iterator

import sympy as sp

from ...maths.terms import mentions, powers
from ...model.affine import affine_terms
from ...model.model import Model
from ...model.quantities import REAL
from ...proof.inference import Witness


def witnesses(goal: Model) -> Iterator[Witness]:
    locations = [variable.name for variable in goal.variables if variable.domain == REAL]
    for position, factor in enumerate(goal.factors):
        for piece, (base, exponent) in enumerate([] if factor.plate else powers(factor.kernel)):
            if goal.is_constant(exponent) and not exponent.is_positive and _has_several_squares(base, locations):
                yield {"factor": position, "piece": piece}


def _has_several_squares(base: sp.Expr, locations: list[str]) -> bool:
    """Whether the locations are in squares of affine terms, and in more than one."""
    squares = [node for node in base.atoms(sp.Pow) if node.exp == 2 and any(_entries(node.base, locations))]
    others = base.xreplace(dict.fromkeys(squares, sp.Symbol("_square")))
    is_several = len(squares) > 1 or any(total.has(*squares) for total in base.atoms(sp.Sum))
    return is_several and not mentions(others, locations)


def _entries(term: sp.Expr, locations: list[str]) -> Iterator[sp.Expr]:
    return (entry for entry, _ in affine_terms(term, locations) or () if entry is not None)
