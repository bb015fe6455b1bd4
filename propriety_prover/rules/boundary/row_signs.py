"""The sign of a term on each row of given data, when the unknowns lie in a box or else anywhere in their domains."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import sympy as sp

from ...maths.balls import UNKNOWN, Balls, hull
from ...maths.functions import LeastEigenvalue
from ...maths.rows import Rows
from ...model.facts import Facts
from ...model.manifolds import is_symmetric

MOST_CLASSES = 8  # of rows on which a term is checked to be identically 0


@dataclass(frozen=True, eq=False)
class RowSigns:
    facts: Facts
    box: Mapping[str, np.ndarray]
    _found: dict[sp.Expr, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def boxed(self) -> Facts:
        """The facts on the box."""
        quantities = self.facts.model.quantities
        keys = {name: quantities[name].base if quantities[name].shape else quantities[name].symbol for name in self.box}
        return self.facts.within({keys[name]: hull(balls) for name, balls in self.box.items()})

    def of(self, term: sp.Expr) -> np.ndarray:
        """One for each row, or one in all if the term is the same on every row. Each may be UNKNOWN."""
        if term not in self._found:
            self._found[term] = self._from_parts(term)
        return self._found[term]

    def _from_parts(self, term: sp.Expr) -> np.ndarray:
        if term.is_Mul:
            parts = np.array(np.broadcast_arrays(*map(self.of, term.args)))
            return np.where((parts == UNKNOWN).any(0) & parts.all(0), UNKNOWN, parts.prod(0))
        if len(signs := self.facts.interval(term).signs) == 1:
            return np.array([*signs])
        if term.is_Pow and (term.exp.is_Integer or np.all(self.of(term.base) == 1)):
            bases = self.of(term.base)
            powers = np.where((bases == 0) & (not term.exp.is_positive), UNKNOWN, bases)
            return np.abs(powers) if term.exp.is_even else powers
        return self._from_balls(term)

    def _from_balls(self, term: sp.Expr) -> np.ndarray:
        model, rows = self.facts.model, self.facts.rows
        once = Rows({}, model.arrays)
        if rows is None or not rows.varies(term):
            rows = once
        whole = replace(self.boxed, plate=(), rows=once, given=())
        balls = Balls(rows, self.box, whole.interval)
        if isinstance(term, LeastEigenvalue):
            return np.array([1 if is_symmetric(model, term.args[0]) and balls.is_definite(term.args[0]) else UNKNOWN])
        found = balls.signs(term)
        if (is_open := found == UNKNOWN).any():
            rest = replace(whole, plate=self.facts.plate, rows=rows.take(is_open)) if rows.indices else whole
            found[is_open] = _close_signs(rest, term)
        return found


def _close_signs(facts: Facts, term: sp.Expr) -> np.ndarray | int:
    """On rows where the term is too near 0 for intervals."""
    rows = facts.rows
    assert rows is not None
    if rows.knows(term):
        return UNKNOWN if (exact := rows.signs(term)) is None else exact
    if len(possible := facts.signs(term, effort=0)) == 1:
        return min(possible)
    firsts = rows.classes(term)[0]
    is_small = len(firsts) <= MOST_CLASSES and not term.has(sp.Sum, sp.Product)
    return 0 if is_small and all(rows.at(term, int(row)) == 0 for row in firsts) else UNKNOWN
