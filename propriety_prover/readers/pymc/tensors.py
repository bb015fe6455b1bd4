"""A tensor as a way to write any one of its entries, and what is gathered while entries are written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import sympy as sp

from ...maths.arrays import Array
from ...maths.functions import Grid
from ...maths.terms import Plate, fresh_index, fresh_name, span
from ...model.domains import Guard, truth
from ...model.facts import Facts
from ...model.model import Model
from ...model.quantities import Known, Variable
from ...model.zeros import is_rarely_zero

MOST_LISTED = 500  # entries of a stacked vector that a sum is written out for

# A term that is not a number mostly spoils the log density, but an infinite one need not: exp(log(0)) is 0. So a guard
# whose failure may not reject the point is marked. Of those that are not proved, only a -inf that reaches the log
# density can be read.
INFINITE = "a term that may be infinite on a region"
MINUS_INFINITE = "a term that may be -inf on a region"
HIDDEN = "a term that may have no value where PyMC may let that pass"
UNCHECKED = "arguments that may be invalid, and that PyMC may let pass"

Shape = tuple[int, ...]


class Unreadable(Exception):
    """A part of the graph that has no term. The message names it."""


@dataclass(frozen=True)
class Tensor:
    """`entry` takes a position, from 1, for each axis. Only a tensor that depends on no unknown has `values`."""

    shape: Shape
    entry: Callable[..., sp.Expr]
    values: np.ndarray | None = None

    def at(self, positions: Sequence[sp.Expr]) -> sp.Expr:
        """Broadcast, as numpy does."""
        own = positions[len(positions) - len(self.shape) :]
        return self.entry(*(sp.S.One if size == 1 else at for at, size in zip(own, self.shape, strict=True)))


def number(value: float) -> sp.Expr:
    if np.isnan(value):
        raise Unreadable("a value that is not a number")
    return sp.Rational(repr(float(value))) if np.isfinite(value) else sp.oo * int(np.sign(value))


def _used(plate: Plate, term: sp.Basic) -> Plate:
    return tuple(limit for limit in plate if term.has(limit.symbol))


@dataclass
class Workspace:
    """`guards` are the conditions under which the terms written so far have real values.

    `anonymous` lists the knowns that the user gave no name. `check_bounds` is the model's own setting.
    """

    taken: set[str]
    check_bounds: bool
    variables: list[Variable] = field(default_factory=list)
    knowns: list[Known] = field(default_factory=list)
    anonymous: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    plate: Plate = ()

    @property
    def model(self) -> Model:
        return Model(tuple(self.variables), (), tuple(self.knowns))

    @property
    def is_empty(self) -> bool:
        return any(limit.size == 0 for limit in self.plate)

    def name(self, stem: str) -> str:
        self.taken.add(name := fresh_name(stem, self.taken))
        return name

    def constant(self, values: np.ndarray, name: str | None = None) -> Tensor:
        """An array becomes a known only once a term needs it. Without a name, equal entries are just a number."""
        values = np.asarray(values)
        is_uniform = values.size and (name is None or not values.ndim) and np.all(values == values.flat[0])

        def entry(*positions: sp.Expr) -> sp.Expr:
            if is_uniform or (all(at.is_Integer for at in positions) and name is None):
                return number(values[tuple(0 if is_uniform else int(at) - 1 for at in positions)])
            return self._known(values.astype(float), name).entry(*positions)

        return Tensor(values.shape, entry, values)

    def _known(self, values: np.ndarray, name: str | None) -> Known:
        if not np.isfinite(values).all():
            raise Unreadable("an array with entries that are not finite")
        for known in self.knowns:
            if name in (None, known.name) and known.values and np.array_equal(known.values.nearest, values):
                return known
        if name is None:
            self.anonymous.append(name := self.name("data"))
        self.knowns.append(Known.of(name, Array(values)))
        return self.knowns[-1]

    def facts(self, about: sp.Basic, plate: Plate | None = None) -> Facts:
        """On those ranges of the plate, by default the open one, that a term uses."""
        return Facts.of(self.model, _used(self.plate if plate is None else plate, about))

    def is_proved(self, guard: Guard) -> bool:
        facts = self.facts(guard.condition, guard.plate)
        on_data = None if facts.rows is None else truth(facts.rows, guard.condition)
        return facts.holds(guard.condition) if on_data is None else bool(on_data.all())

    def require(self, condition: sp.Basic, problem: str = "") -> None:
        if condition is not sp.true and (problem == UNCHECKED or not self.is_empty):
            self.guards.append(Guard(condition, self.plate, problem=problem))

    def expect(self, requirements: Sequence[sp.Basic]) -> None:
        """Those of a factor, which PyMC may not enforce, and whose equations it enforces only nearly."""
        for requirement in requirements:
            if not self.check_bounds or self.is_empty or isinstance(requirement, sp.Eq):
                self.require(requirement, UNCHECKED)

    def mark_zeros(self, term: sp.Expr, problem: str, unless: sp.Basic = sp.false) -> None:
        """For a function that is infinite where the term is 0, which is no matter if that is a null set."""
        if not self.is_proved(Guard(unless, self.plate)) and not is_rarely_zero(self.facts(term), term):
            self.require(sp.Ne(term, 0) | unless, problem)

    def unproved(self, start: int = 0, is_log_density: bool = False) -> list[Guard]:
        """Takes away the guards from `start` on, and gives those that may fail, each on the ranges that it uses."""
        guards = dict.fromkeys(
            replace(guard, plate=_used(guard.plate, guard.condition)) for guard in self.guards[start:]
        )
        del self.guards[start:]
        doubts = [guard for guard in guards if not self.is_proved(guard)]
        harmless = ("", MINUS_INFINITE) if is_log_density else ("",)
        if problems := [guard.problem for guard in doubts if guard.problem not in harmless]:
            raise Unreadable(problems[0])
        return doubts

    @contextmanager
    def hiding_infinities(self) -> Iterator[None]:
        """What is written inside may be made finite again before it reaches the log density."""
        count = len(self.guards)
        yield
        self.guards[count:] = [
            replace(g, problem=INFINITE) if g.problem == MINUS_INFINITE else g for g in self.guards[count:]
        ]

    @contextmanager
    def hiding_failures(self) -> Iterator[None]:
        """What is written inside may be dropped, even if it is not a number."""
        count = len(self.guards)
        with self.hiding_infinities():
            yield
        self.guards[count:] = [replace(guard, problem=guard.problem or HIDDEN) for guard in self.guards[count:]]

    @contextmanager
    def only_if(self, condition: sp.Basic) -> Iterator[None]:
        """What is written inside needs a value only where the condition holds."""
        count = len(self.guards)
        yield
        self.guards[count:] = [replace(guard, condition=~condition | guard.condition) for guard in self.guards[count:]]

    def defined(self, write: Callable[[], sp.Basic]) -> tuple[sp.Basic, sp.Basic]:
        """A term, and the condition for it to have a value, which is then no longer a guard."""
        count = len(self.guards)
        term, guards = write(), self.unproved(count)
        if not all(set(guard.plate) <= set(self.plate) for guard in guards):
            raise Unreadable("a comparison of a sum whose terms may have no value")
        return term, sp.And(*(guard.condition for guard in guards))

    @contextmanager
    def over(self, shape: Shape) -> Iterator[tuple[Plate, tuple[sp.Expr, ...]]]:
        """New ranges and a position for each axis. An axis of length 1 needs no range."""
        outer, positions = self.plate, []
        for size in shape:
            if size != 1:
                self.plate += (span(self._index(), size),)
            positions.append(sp.S.One if size == 1 else self.plate[-1].symbol)
        try:
            yield self.plate[len(outer) :], tuple(positions)
        finally:
            self.plate = outer

    @contextmanager
    def where(self, chosen: np.ndarray) -> Iterator[tuple[Plate, tuple[sp.Expr, ...]]]:
        """The same for the chosen entries alone."""
        with self.over(chosen.shape if chosen.all() else (int(chosen.sum()),)) as (plate, positions):
            if not chosen.all():
                positions = tuple(self.constant(axis + 1).at(positions) for axis in chosen.nonzero())
            yield plate, positions

    def _index(self) -> sp.Symbol:
        return fresh_index(self.taken.union(limit.symbol.name for limit in self.plate))

    def reduced(self, kind: type, size: int, term: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        """Add or Mul over a range; written out if the entries come from different places. Max and Min always are."""
        count = len(self.guards)
        with self.over((size,)) as (plate, (position,)):
            body = term(position)
        if not plate:
            return body
        is_stacked = any(condition.has(position) for piece in body.atoms(sp.Piecewise) for _, condition in piece.args)
        if size <= MOST_LISTED and (is_stacked or kind in (sp.Max, sp.Min)):
            del self.guards[count:]
            return kind(*(term(sp.Integer(k + 1)) for k in range(size)))
        if kind in (sp.Max, sp.Min):
            raise Unreadable("the extreme of a long vector")
        if not body.has(position):
            return body * size if kind is sp.Add else body**size
        return (sp.Sum if kind is sp.Add else sp.Product)(body, *plate)

    def grid(self, tensor: Tensor, axes: int, positions: Sequence[sp.Expr] = ()) -> sp.Basic:
        """The last axes of a tensor, at given positions on the others."""
        if not axes:
            return tensor.at(positions)
        outer = self.plate
        for size in tensor.shape[-axes:]:
            self.plate += (span(self._index(), size),)
        limits = self.plate[len(outer) :]
        try:
            return Grid(tensor.at((*positions, *(limit.symbol for limit in limits))), *limits)
        finally:
            self.plate = outer
