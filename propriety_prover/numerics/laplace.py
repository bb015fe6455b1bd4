"""Laplace's approximation to the integral over many locations, in floats.

The log kernel must be a sum of concave functions, each of one affine term: sum f_j(a_j x + c_j). Newton's method finds
the peak, where the integral is about K (2 pi)^(d/2) / sqrt(det A'WA) with W = -f''. For normal rows that is exact.
Otherwise its error is not known, so it may confirm a proof but never contradicts one.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from ..maths.terms import mentions, powers, subterms
from .arithmetic import FLOATS, Unmeasurable
from .density import Entry, Kernel, Points
from .evaluation import Scope
from .gaussian import degree, is_on_the_line

MOST_STEPS, MOST_HALVINGS = 50, 40
STEP = 1e-3  # of the differences, relative to 1 + |z|
SETTLED = 1e-3  # in the logarithm of the integral
TINY = 1e-280  # below which floats lose digits
LEAST_PIVOT = 1e-14  # relative to its column
ROW_COST = 400  # operations on one row in a typical climb
MATRIX_SPEEDUP = 40  # of a factorisation over operations on arrays
_Z = sp.Symbol("_z", real=True)


class NoPeak(Unmeasurable):
    """The kernel is flat in some direction, or rises for ever."""


@dataclass(frozen=True)
class _Rows:
    """base^exponent on each row of a plate, as a function of z = design @ x + offset."""

    scope: Scope
    base: sp.Expr
    exponent: sp.Expr
    design: np.ndarray
    offset: np.ndarray

    def logs(self, z: np.ndarray) -> np.ndarray:
        """z has a row for each row, and a column for each point."""
        shaped = z.reshape(*np.shape(self.scope.inside)[:-1], z.shape[-1])
        scope = replace(self.scope, values={**self.scope.values, _Z.name: shaped}, known={})
        return np.reshape(scope.spread(scope.log_power(self.base, self.exponent).size, 0), z.shape)

    def total(self, x: np.ndarray) -> float:
        return float(self.logs((self.design @ x + self.offset)[:, None]).sum())

    def derivatives(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient, and the design with each row weighted by the root of its curvature."""
        z = self.design @ x + self.offset
        step = STEP * (1 + np.abs(z))
        below, at, above = self.logs(z[:, None] + step[:, None] * [-1, 0, 1]).T
        bend, noise = 2 * at - below - above, 8 * FLOATS.noise * (np.abs(below) + np.abs(above) + TINY)
        if not np.all(bend >= -noise):
            raise Unmeasurable("the kernel is not log-concave in the other unknowns")
        weights = np.sqrt(np.where(bend > noise, bend, 0)) / step
        return ((above - below) / (2 * step)) @ self.design, weights[:, None] * self.design


def log_laplace_integral(kernel: Kernel, point: Points, entries: Sequence[Entry]) -> float:
    """At one point of the other unknowns."""
    if not entries:
        return kernel.log(point).item()
    kernel.budget.afford(kernel.row_count * (ROW_COST + len(entries) ** 2 / MATRIX_SPEEDUP))
    groups = list(_groups(kernel, point, entries))
    x, log_volume = _peak(kernel, groups, len(entries))
    return kernel.log(_placed(point, entries, x[:, None])).item() + log_volume


def _placed(point: Points, entries: Sequence[Entry], columns: np.ndarray) -> Points:
    names = {entry.name for entry in entries}
    placed = {name: np.repeat(array, columns.shape[1] if name in names else 1, -1) for name, array in point.items()}
    for (name, position), values in zip(entries, columns, strict=True):
        placed[name][position] = values
    return placed


def _groups(kernel: Kernel, point: Points, entries: Sequence[Entry]) -> Iterator[_Rows]:
    names = dict.fromkeys(entry.name for entry in entries)
    if not all(is_on_the_line(kernel.model, name) for name in names):
        raise Unmeasurable("some of the other unknowns are bounded")
    corners = kernel.scope(_placed(point, entries, np.eye(len(entries), len(entries) + 1)))  # the last is the origin
    for factor in kernel.model.factors_on(*names):
        if any(mentions(condition, names) for condition in factor.support):
            raise Unmeasurable("some of the other unknowns are constrained")
        rows, at_corners = (scope.over(factor.plate, factor.kernel) for scope in (kernel.scope(point), corners))
        for base, exponent in powers(factor.kernel):
            for term in _affine_terms(sp.Tuple(base, exponent), names):
                values = np.reshape(at_corners.spread(at_corners.value(term), 0), (-1, len(entries) + 1))
                design, offset = values[:, :-1] - values[:, -1:], values[:, -1]
                yield _Rows(rows, base.xreplace({term: _Z}), exponent.xreplace({term: _Z}), design, offset)


def _affine_terms(piece: sp.Tuple, names: Collection[str]) -> list[sp.Basic]:
    """The one through which the piece holds the unknowns, if it holds any."""
    terms = subterms(piece, lambda node: isinstance(node, sp.Expr) and degree(node, names) == 1)
    if len(terms) > 1:
        raise Unmeasurable("a row holds the other unknowns in several ways")
    return terms


def _peak(kernel: Kernel, groups: Sequence[_Rows], size: int) -> tuple[np.ndarray, float]:
    """The mode, and the logarithm of the volume round it."""
    x, volume = np.zeros(size), math.nan
    for _ in range(MOST_STEPS):
        derivatives = [rows.derivatives(x) for rows in groups]
        gradient = sum(gradient for gradient, _ in derivatives)
        weighted = np.vstack([np.zeros((size, size)), *(design for _, design in derivatives)])
        kernel.budget.spend(weighted.size * (1 + size / MATRIX_SPEEDUP))
        triangle = np.asarray(np.linalg.qr(weighted, mode="r"))
        pivots = np.abs(triangle.diagonal())
        if not np.all(pivots > LEAST_PIVOT * np.linalg.norm(weighted, axis=0)):
            raise NoPeak("the kernel is flat in some direction of the other unknowns")
        whitened = np.linalg.solve(triangle.T, gradient)
        gain = whitened @ whitened / 2
        before, volume = volume, size * math.log(2 * math.pi) / 2 - np.log(pivots).sum()
        height = sum(rows.total(x) for rows in groups)
        if abs(volume - before) < SETTLED and gain < SETTLED + 1e-10 * abs(height):
            return x, volume
        x = _climbed(groups, x, np.linalg.solve(triangle, whitened), height)
    if gain < SETTLED:
        raise NoPeak("the kernel levels off in some direction of the other unknowns")
    raise Unmeasurable("the peak in the other unknowns was not found")


def _climbed(groups: Sequence[_Rows], x: np.ndarray, step: np.ndarray, height: float) -> np.ndarray:
    for _ in range(MOST_HALVINGS):
        if sum(rows.total(x + step) for rows in groups) >= height - 1e-10 * (1 + abs(height)):
            break
        step = step / 2
    return x + step
