"""The rate of the mass along a path, for the cross-check to measure. Nothing here bears on a verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import sympy as sp

from ...maths.orders import Order, UnknownSign
from ...maths.rows import written_out
from ...maths.terms import mentions
from ...model.quantities import Variable
from ...proof.inference import Rate
from .boxes import Box
from .paths import Path
from .signs import KernelSigns

MOST_ENTRIES = 200  # that are listed


def rates_of(order: Order, moving: Mapping[sp.Basic, sp.Expr], signs: KernelSigns) -> list[Rate]:
    """The rate, or none if it turns on an unknown sign."""
    try:
        return [Rate(moving, order.effective_power(signs), order.log_power)]
    except UnknownSign:
        return []


def rates_from_centres(order: Order, path: Path, box: Box, signs: KernelSigns) -> list[Rate]:
    """None unless every unknown has a centre, and they are few."""
    variables = (*box.model.variables, *box.centres)
    is_listed = all(variable in box.centres and variable.size.is_Integer for variable in variables)
    is_anchored = any(follower.is_anchored for follower in path.followers)
    if not is_listed or is_anchored or sum(variable.size for variable in variables) > MOST_ENTRIES:
        return []
    centres = dict(pair for variable, centre in box.centres.items() for pair in _entries(variable, centre))
    moving = {}
    for follower in path.followers:
        value = follower.value(*(limit.symbol for limit in follower.variable.plate))
        for entry, term in _entries(follower.variable, value):
            moving[entry] = written_out(term, box.model.arrays).xreplace(centres)
    moving[path.pivot.entry] = path.pivot.value
    coordinates = [follower.coordinate.name for follower in path.followers]
    held = {entry: at for entry, at in centres.items() if entry not in moving and not mentions(entry, coordinates)}
    return [
        replace(rate, power=rate.power.xreplace(centres), held=held, jacobian=path.jacobian)
        for rate in rates_of(order, moving, signs)
    ]


def _entries(variable: Variable, value: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    indices = [limit.symbol for limit in variable.plate]
    for position in product(*(map(sp.Integer, range(1, size + 1)) for size in variable.shape)):
        yield variable.entry(*position), value.xreplace(dict(zip(indices, position, strict=True)))
