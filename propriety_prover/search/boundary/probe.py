"""The slope of log mass against log t along many routes at once, in floats. It only chooses what to try."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from ...maths.arrays import Array
from ...maths.functions import Fold
from ...maths.terms import entries_of, names_in
from ...model.factors import Factor
from ...model.model import Model
from ...model.quantities import Quantity, Variable
from ...numerics.arithmetic import Unmeasurable
from ...numerics.density import Kernel
from ...numerics.evaluation import Budget
from ...rules.boundary.boxes import manifold_centre
from ...rules.boundary.paths import Pivot
from .moves import Move, Rest, on_entries
from .points import position_of

NEAR = np.array([1e1, 1e2, 1e4, 1e6, 1e9])  # values of t, at which rounding spoils few kernels
FAR = np.array([1e40, 1e45])  # beyond the data, whatever their units
NEARLY_LEVEL = -0.1  # a slope above this may hide a logarithm
MOST_OPERATIONS = 4e7  # on floats, by one probe
BATCH = 400  # routes that are evaluated at once
MOST_ROWS = 64  # of a plate; each stands for its share of the others
MOST_STEPS = 12  # of a recurrence
MOST_PIVOTS = 4  # entries of an array that are all tried
SIZE = 4  # for a symbolic size


@dataclass(frozen=True)
class Route:
    """If `is_exponential`, the pivot is +-log t."""

    pivot: Pivot
    is_exponential: bool = False
    moves: tuple[Move, ...] = ()
    rests: tuple[Rest, ...] = ()

    @property
    def parts(self) -> tuple[Move | Rest, ...]:
        return (*self.rests, *self.moves)

    @property
    def names(self) -> set[str]:
        return {self.pivot.variable.name, *(part.variable.name for part in self.parts)}

    def with_parts(self, parts: Sequence[Move | Rest]) -> "Route":
        """In place of what their variables did before."""
        names = {part.variable.name for part in parts}
        kept = [*(old for old in self.parts if old.variable.name not in names), *parts]
        moves = tuple(part for part in kept if isinstance(part, Move))
        return replace(self, moves=moves, rests=tuple(part for part in kept if isinstance(part, Rest)))


class Probe:
    """Each symbolic size is `size`. Symbolic data, and unknowns with no centre, get arbitrary values."""

    def __init__(self, goal: Model, centres: dict[str, sp.Expr], t: np.ndarray, size: int) -> None:
        self.goal, self.t, self._centres = goal, t, centres
        sizes = names_in(sp.Tuple(*(length for quantity in goal.quantities.values() for length in quantity.shape)))
        self.held = {name: np.array([float(size)]) for name in sorted(sizes)}
        self._noise = np.random.default_rng(size)
        for quantity in sorted((*goal.symbolic.values(), *goal.variables), key=lambda q: bool(q.shape)):
            self.held.setdefault(quantity.name, self._values(quantity, centres.get(quantity.name)))
        names = [name for name, known in goal.symbolic.items() if known.shape or name in sizes]
        fixed = {name: Array(self.held[name][..., 0]) for name in names}
        self.free = [name for name in self.held if name not in fixed]
        self.kernel = Kernel(goal, {**goal.arrays, **fixed}, budget=Budget(MOST_OPERATIONS))
        self.factors = [(factor, 1.0) for factor in goal.factors]
        self._moved: dict[Move | Rest, np.ndarray] = {}

    def thin(self) -> None:
        """From now on a few rows of each plate stand for all."""
        self.factors = [_thinned(factor) for factor in self.goal.factors]

    def _number(self, term: sp.Expr) -> float:
        """An end that holds entries of symbolic data is only guessed."""
        if term.has(sp.Indexed):
            return 1.0
        return float(term.xreplace({s: self.held.get(s.name, np.ones(1)).item() for s in term.free_symbols}))

    def _values(self, quantity: Quantity, centre: sp.Expr | None) -> np.ndarray:
        shape = (*(max(int(self._number(size)), 1) for size in quantity.shape), 1)
        if isinstance(quantity, Variable) and quantity.manifold is not None and quantity.size.is_Integer:
            centre = manifold_centre(quantity)
        if centre is not None:
            return on_entries(quantity, centre, shape)
        lower, upper = self._number(quantity.domain.lower), self._number(quantity.domain.upper)
        start = lower if lower > -np.inf else min(upper - 3, 0)
        values = start + min(upper - start, 3) * self._noise.uniform(0.2, 0.8, shape)
        return np.round(values) if quantity.domain.integer else values

    def has_centre(self, variable: Variable) -> bool:
        return variable.name in self._centres

    def along(self, routes: Sequence[Route]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """A batch with a point for each route and each t, and the logarithms of the Jacobians, a row a route."""
        count = len(routes) * len(self.t)
        self.kernel.budget.spend(count * sum(self.held[name].size for name in self.free))
        batch = {name: np.repeat(self.held[name], count, axis=-1) for name in self.free}
        jacobians = np.zeros((len(routes), len(self.t)))
        for number, route in enumerate(routes):
            share = slice(number * len(self.t), (number + 1) * len(self.t))
            jacobians[number] = self._place(route, {name: batch[name][..., share] for name in route.names})
        return batch, jacobians

    def log_kernel(self, batch: dict[str, np.ndarray], count: int) -> np.ndarray:
        try:
            with np.errstate(all="ignore"):
                logs = (weight * self.kernel.log(batch, [factor]) for factor, weight in self.factors)
                return sum(logs, np.zeros(count))
        except IndexError:
            raise Unmeasurable("an arbitrary value is no position in an array") from None

    def slopes(self, routes: Sequence[Route]) -> np.ndarray:
        """Between the last two values of t at which rounding has left something; nan if nothing was measured."""
        slopes = np.full(len(routes), np.nan)
        with suppress(Unmeasurable):
            for start in range(0, len(routes), BATCH):
                slopes[start : start + BATCH] = self._slopes(routes[start : start + BATCH])
        return slopes

    def _slopes(self, routes: Sequence[Route]) -> np.ndarray:
        batch, jacobians = self.along(routes)
        with np.errstate(all="ignore"):
            logs = jacobians + self.log_kernel(batch, jacobians.size).reshape(jacobians.shape)
            steps = np.diff(logs, axis=1) / np.diff(np.log(self.t))
        slopes = np.full(len(routes), np.nan)
        for step, after in zip(steps.T, logs.T[1:], strict=True):
            slopes = np.where(after == -np.inf, -np.inf, np.where(np.isnan(step), slopes, step))
        return slopes

    def weakest_entries(self, pivot: Pivot) -> list[Pivot]:
        """Every entry of a short array, and of a long one that whose rows resist the least when all go to the end."""
        name, shape = pivot.variable.name, self.held[pivot.variable.name].shape[:-1]
        if not pivot.variable.size.is_Integer:
            return []
        places = range(int(pivot.variable.size))
        if len(places) > MOST_PIVOTS:
            far = (
                -pivot.side * self.t[1:3]
                if pivot.end.is_infinite
                else self._number(pivot.end) + pivot.side / self.t[1:3]
            )
            points = {other: self.held[other] for other in self.free} | {name: np.broadcast_to(far, (*shape, 2))}
            rises = sum(
                (self._rises(factor, name, points) for factor in self.goal.factors_on(name)),
                np.zeros(len(places)),
            )
            places = range(best := int(np.argmax(np.nan_to_num(rises, nan=-np.inf))), best + 1)
        return [replace(pivot, position=position_of(place, shape)) for place in places]

    def _rises(self, factor: Factor, name: str, points: dict[str, np.ndarray]) -> np.ndarray | float:
        """For each entry, how much the rows that use it gain, if each row uses one."""
        rows, uses = self.goal.rows(factor.plate), entries_of(factor.kernel, [name])
        if rows is None or len(uses) != 1 or not isinstance(uses[0], sp.Indexed) or factor.kernel.has(sp.Piecewise):
            return 0.0
        if not all(map(rows.knows, uses[0].indices)):
            return 0.0
        with np.errstate(all="ignore"):
            logs = self.kernel.rows(factor, points).logs
            gains = np.broadcast_to((logs[..., -1] - logs[..., 0]).T.ravel(), rows.count)
        return np.bincount(rows.places(uses[0], points[name].shape[:-1]), gains, points[name][..., 0].size)

    def _place(self, route: Route, values: dict[str, np.ndarray]) -> np.ndarray:
        """Writes the route into its share of the batch, and gives the logarithm of its Jacobian."""
        pivot, distance = route.pivot, np.log(self.t) if route.is_exponential else self.t
        for part in route.parts:
            if part not in self._moved:
                self._moved[part] = part.values(self.t, self.held)
            values[part.variable.name][...] = self._moved[part]
        end = -pivot.side * distance if pivot.end.is_infinite else self._number(pivot.end) + pivot.side / self.t
        values[pivot.variable.name][tuple(int(at) - 1 for at in pivot.position)] = end
        own = np.log(self.t) * (0 if route.is_exponential else 1 if pivot.end.is_infinite else -1)
        counts = (
            self.held[move.variable.name].size - (move.is_anchored or move.variable == pivot.variable)
            for move in route.moves
        )
        return sum((count * move.log_jacobian(self.t) for move, count in zip(route.moves, counts, strict=True)), own)


def _thinned(factor: Factor) -> tuple[Factor, float]:
    if folds := factor.kernel.atoms(Fold):
        factor = factor.with_kernel(factor.kernel.xreplace({fold: _shortened(fold) for fold in folds}))
    if not factor.plate or not factor.plate[0].size.is_Integer or factor.plate[0].size <= MOST_ROWS:
        return factor, 1.0
    first = factor.plate[0]
    plate = (first._replace(last=first.first + MOST_ROWS - 1), *factor.plate[1:])
    return replace(factor, plate=plate), float(first.size) / MOST_ROWS


def _shortened(fold: Fold) -> Fold:
    index, first, last = fold.limits[0]
    if not (last - first).is_Integer or last - first < MOST_STEPS:
        return fold
    return Fold(*fold.args[:3], sp.Tuple(index, first, first + MOST_STEPS - 1), fold.args[4])
