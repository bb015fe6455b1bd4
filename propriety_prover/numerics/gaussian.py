"""The exact integral over unknowns in which the log kernel is quadratic.

The kernel is evaluated as ever, with polynomials in the place of those unknowns, and each is then removed by
completing the square: the integral of exp(-a x^2 + b x) is sqrt(pi / a) exp(b^2 / 4a).
"""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import sympy as sp

from ..maths.terms import mentions, powers
from ..model.model import Model
from .arithmetic import Precise, Unmeasurable
from .density import Entry, Kernel, Points
from .evaluation import Budget

SPARE_DIGITS = 15


class Polynomial:
    """Coefficients by monomial, which is the sorted numbers of its unknowns. `spend` is told of the work done."""

    def __init__(self, terms: dict[tuple[int, ...], Any], budget: Budget, cost: int) -> None:
        self.terms, self.budget, self.cost = terms, budget, cost

    def _with(self, terms: dict[tuple[int, ...], Any], operations: int) -> "Polynomial":
        self.budget.spend(operations * self.cost)
        return Polynomial(terms, self.budget, self.cost)

    def __add__(self, other: Any) -> "Polynomial":
        fewer, more = sorted((self.terms, _terms(other)), key=len)
        terms = dict(more)
        for monomial, coefficient in fewer.items():
            terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        return self._with(terms, len(fewer) + len(more) // 100)

    def __mul__(self, other: Any) -> "Polynomial":
        others, terms = _terms(other), dict[tuple[int, ...], Any]()
        result = self._with(terms, 2 * len(self.terms) * len(others))
        for left, a in self.terms.items():
            for right, b in others.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return result

    def __pow__(self, exponent: Any) -> "Polynomial":
        return math.prod([self] * (int(exponent) - 1), start=self)

    __radd__, __rmul__ = __add__, __mul__


def _terms(value: Any) -> dict[tuple[int, ...], Any]:
    return value.terms if isinstance(value, Polynomial) else {(): value} if value else {}


def is_gaussian(model: Model, names: Collection[str]) -> bool:
    if not all(is_on_the_line(model, name) for name in names):
        return False
    return all(
        not any(mentions(condition, names) for condition in factor.support)
        and all(
            not mentions(base, names) and degree(exponent, names) <= (2 if base is sp.E else 0)
            for base, exponent in powers(factor.kernel)
        )
        for factor in model.factors_on(*names)
    )


def is_on_the_line(model: Model, name: str) -> bool:
    variable = model.unknowns[name]
    return variable.is_plain and (variable.domain.lower, variable.domain.upper) == (-sp.oo, sp.oo)


def degree(term: sp.Basic, names: Collection[str]) -> float:
    if not mentions(term, names):
        return 0
    if isinstance(term, sp.Symbol | sp.Indexed):
        return 1
    if isinstance(term, sp.Add | sp.Mul):
        return (max if term.is_Add else sum)(degree(argument, names) for argument in term.args)
    if isinstance(term, sp.Pow) and term.exp.is_Integer and term.exp > 0:
        return int(term.exp) * degree(term.base, names)
    if isinstance(term, sp.Piecewise) and not any(mentions(condition, names) for _, condition in term.args):
        return max(degree(piece, names) for piece, _ in term.args)
    return degree(term.function, names) if isinstance(term, sp.Sum) else math.inf


def log_gaussian_integral(kernel: Kernel, point: Points, entries: Sequence[Entry]) -> Any:
    """At one point of the other unknowns. The kernel's arithmetic is precise."""
    assert isinstance(kernel.arithmetic, Precise)
    values = {name: array.astype(object) for name, array in point.items()}
    for number, (name, position) in enumerate(entries):
        values[name][(*position, 0)] = Polynomial({(number,): 1}, kernel.budget, kernel.arithmetic.cost)
    terms = _terms(kernel.log(values)[0])
    mp = kernel.arithmetic.context
    constant = terms.get((), mp.zero)
    if not entries or not mp.isfinite(constant):
        return constant
    # The form is v'Av for v = (x, 1); the last row and column have the number len(entries).
    rows: list[dict[int, Any]] = [{number: mp.zero} for number in range(len(entries) + 1)]
    for monomial, coefficient in terms.items():
        i, j = (*monomial, len(entries), len(entries))[:2]
        rows[i][j] = rows[j][i] = mp.mpf(coefficient) / (1 if i == j else 2)
    return _completed(rows, kernel.arithmetic, kernel.budget)


def _completed(rows: list[dict[int, Any]], arithmetic: Precise, budget: Budget) -> Any:
    """Sparse rows go first, so that a random effect costs little more than its own rows."""
    mp, last = arithmetic.context, len(rows) - 1
    floors = [abs(row[k]) * mp.mpf(10) ** (SPARE_DIGITS - mp.dps) for k, row in enumerate(rows)]
    volume = mp.one
    for k in np.argsort([len(row) for row in rows[:last]], kind="stable").tolist():
        pivot, neighbours = rows[k].pop(k), list(rows[k].items())
        if not -pivot > floors[k]:
            raise Unmeasurable("the integral over the other unknowns does not converge")
        budget.spend(len(neighbours) ** 2 * arithmetic.cost)
        volume *= -mp.pi / pivot
        for at, (i, a) in enumerate(neighbours):
            del rows[i][k]
            ratio = a / pivot
            for j, b in neighbours[at:]:
                rows[i][j] = rows[j][i] = rows[i].get(j, 0) - ratio * b
    return rows[last][last] + mp.log(volume) / 2
