"""The logarithm of a model's kernel at given values of its unknowns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from ..maths.arrays import Array
from ..maths.terms import powers
from ..model.factors import Factor
from ..model.model import Model
from ..model.quantities import Variable
from .arithmetic import FLOATS, Arithmetic, precise
from .evaluation import Budget, Scope, product_of_signs

ENTRY_COST = 300  # of listing one entry, in operations on floats

# For each unknown, an array of its shape with a last axis that runs over a batch of points.
Points = Mapping[str, np.ndarray]


def log_kernel(model: Model, point: Mapping[str, Any], digits: int | None = None) -> Any:
    """At one point, which also gives any symbolic knowns; -inf outside the support. With `digits`, by mpmath."""
    kernel = Kernel(model, model.arrays, precise(digits) if digits else FLOATS)
    points = {name: kernel.arithmetic.array(np.asarray(value))[..., None] for name, value in point.items()}
    value = kernel.log(points)[0]
    is_inside = all(kernel.is_inside(variable, points) for variable in model.variables)
    return (value if digits else float(value)) if is_inside else -np.inf


class Entry(NamedTuple):
    """One number of an unknown. The position counts from 0."""

    name: str
    position: tuple[int, ...]


class FactorRows(NamedTuple):
    """A factor's logarithm on each row of its plate, and how large the terms were that it is the sum of."""

    scope: Scope
    logs: np.ndarray
    magnitudes: Any
    is_outside: np.ndarray


@dataclass(frozen=True)
class Kernel:
    """A model with values for all its knowns. Points must lie in the domains of the variables."""

    model: Model
    arrays: Mapping[str, Array]
    arithmetic: Arithmetic = FLOATS
    budget: Budget = field(default_factory=Budget)

    @cached_property
    def _knowns(self) -> Points:
        used = {name: array for name, array in self.arrays.items() if name in self._names}
        self.budget.spend(sum(array.nearest.size for array in used.values()) * self.arithmetic.cost)
        return {name: self.arithmetic.array(array)[..., None] for name, array in used.items()}

    @property
    def _names(self) -> set[str]:
        scalars = {name for name, array in self.arrays.items() if not array.shape}
        return scalars.union(*(factor.names for factor in self.model.factors))

    @cached_property
    def decades(self) -> int:
        """How many powers of ten the model's numbers, and the gaps between its data, reach away from 1."""
        written = (abs(n) for factor in self.model.factors for n in factor.kernel.atoms(sp.Rational) if n)
        reaches = [abs(math.log10(number.p) - math.log10(number.q)) for number in written]
        for name in self._names.intersection(self.arrays):
            values = np.unique(np.append(self.arrays[name].nearest, 0))
            sizes = np.append(np.diff(values), values[-1] - values[0] or 1)
            reaches.append(np.abs(np.log10(sizes[np.isfinite(sizes)])).max())
        return math.ceil(max(reaches, default=0))

    def using(self, arithmetic: Arithmetic) -> "Kernel":
        return self._in.setdefault(arithmetic, replace(self, arithmetic=arithmetic))

    @cached_property
    def _in(self) -> dict[Arithmetic, "Kernel"]:
        return {self.arithmetic: self}

    def scope(self, points: Points) -> Scope:
        return Scope(self.arithmetic, {**self._knowns, **points}, self.budget)

    def shape(self, variable: Variable) -> tuple[int, ...]:
        return tuple(self.scope({}).positions(size).item() for size in variable.shape)

    def entries(self, *names: str) -> list[Entry]:
        shapes = {name: self.shape(self.model.unknowns[name]) for name in names}
        self.budget.spend(sum(map(math.prod, shapes.values())) * ENTRY_COST)
        return [Entry(name, position) for name, shape in shapes.items() for position in np.ndindex(shape)]

    def blank(self) -> dict[str, np.ndarray]:
        """A point at which no unknown has a value yet."""
        shapes = {variable.name: (*self.shape(variable), 1) for variable in self.model.variables}
        return {name: np.full(shape, np.nan) for name, shape in shapes.items()}

    @cached_property
    def row_count(self) -> int:
        scope = self.scope({})
        return sum(np.size(scope.over(factor.plate, sp.S.One).inside) for factor in self.model.factors)

    def is_inside(self, variable: Variable, points: Points) -> bool:
        scope, values = self.scope(points), points[variable.name]
        lower, upper = scope.value(variable.domain.lower), scope.value(variable.domain.upper)
        return bool(np.all((lower <= values) & (values <= upper)))

    def rows(self, factor: Factor, points: Points) -> FactorRows:
        """A kernel that is negative or undefined on its support gives nan."""
        with np.errstate(all="ignore"):
            scope = self.scope(points).over(factor.plate, factor.kernel)
            sizes, signs = zip(*(scope.log_power(*power) for power in _powers(factor.kernel)), strict=True)
            logs, sign = reduce(np.add, sizes), product_of_signs(signs)
            magnitudes = reduce(np.add, map(np.abs, sizes)) if self.arithmetic is FLOATS else 0
            if not np.all(sign >= 0):
                logs = np.where(sign >= 0, logs, np.nan)
            if not np.all(holds := reduce(np.logical_and, map(scope.holds, factor.support), True)):
                logs = np.where(holds, logs, -np.inf)
            return FactorRows(
                scope, scope.spread(logs, 0), scope.spread(magnitudes, 0), scope.spread(np.logical_not(holds), False)
            )

    def log(self, points: Points, factors: Iterable[Factor] | None = None) -> np.ndarray:
        """One value for each point of the batch: of the whole kernel, or of some of its factors."""
        logs = magnitudes = np.zeros(1, dtype=int)
        is_outside = np.zeros(1, dtype=bool)
        with np.errstate(all="ignore"):
            for factor in self.model.factors if factors is None else factors:
                rows, axes = self.rows(factor, points), tuple(range(len(factor.plate)))
                logs, magnitudes = logs + rows.logs.sum(axis=axes), magnitudes + rows.magnitudes.sum(axis=axes)
                is_outside = is_outside | rows.is_outside.any(axis=axes)
            if np.any(is_outside):  # where another factor may well be undefined
                logs = np.where(is_outside, -np.inf, logs)
            return without_noise(logs, magnitudes) if self.arithmetic is FLOATS else logs


def without_noise(logs: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """With nan wherever large terms have cancelled and left only their rounding."""
    return np.where(FLOATS.noise * magnitudes > 1e-4 + 1e-8 * np.abs(logs), np.nan, logs)


@lru_cache(maxsize=1 << 10)
def _powers(kernel: sp.Expr) -> tuple[tuple[sp.Expr, sp.Expr], ...]:
    return tuple(powers(kernel))
