"""The factors that one random variable or potential puts into the kernel."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from ...maths.terms import Plate, name_of
from ...model.domains import Guard, confined
from ...model.factors import Factor, Law, Role
from ...model.facts import Facts
from ...model.manifolds import manifold_of
from ...model.model import Model
from .graph import Graph, kind_of
from .laws import law_of, outcome_axes
from .scalars import has_infinity
from .tensors import UNCHECKED, Tensor, Unreadable

MOST_COMPONENTS = 30


class NoFamily(Exception):
    """A law that is not of our families, and has to be read from PyMC's own log density."""


@dataclass(frozen=True)
class Densities:
    graph: Graph
    role: Role

    def of_variable(self, rv: Any, value: Tensor) -> Iterator[Factor]:
        kind, space = kind_of(rv.owner.op), self.graph.space
        if 1 in value.shape and self.graph.shape(rv) != value.shape:  # data that are broadcast to a stated shape
            raise NoFamily
        if kind == "CensoredRV":
            yield from self._censored(rv, value)
        elif kind == "MixtureRV":
            yield from self._mixture(rv, value)
        elif kind == "_HurdleRV":
            yield from self._hurdle(rv, value)
        else:
            axes = outcome_axes(rv)
            with space.over(value.shape[: len(value.shape) - axes]) as (plate, at):
                law = self._law(rv, space.grid(value, axes, at), at)
            yield from self.guarded(Factor.of(law, plate, self.role))

    def of_logarithm(self, variable: Any) -> Iterator[Factor]:
        """The product of the exponentials of the entries."""
        while variable.owner and kind_of(variable.owner.op) in ("Sum", "ViewOp"):
            variable = variable.owner.inputs[0]
        logarithm = self.graph.tensor(variable)
        with self.graph.space.over(logarithm.shape) as (plate, at):
            term, is_finite = _finite_part(logarithm.entry(*at))
        if has_infinity(term):
            raise Unreadable("a log density with infinite parts")
        support = tuple(condition for condition in sp.And.make_args(is_finite) if condition is not sp.true)
        yield from self.guarded(Factor(sp.exp(term), plate, support, role=self.role), is_log_density=True)

    def guarded(self, factor: Factor, is_log_density: bool = False) -> list[Factor]:
        """PyMC rejects a point at which a term has no real value."""
        return confined(factor, self.graph.space.unproved(is_log_density=is_log_density))

    def _law(self, rv: Any, outcome: sp.Basic, positions: Sequence[sp.Expr]) -> Law:
        if (law := law_of(self.graph, rv, outcome, positions)) is None:
            raise NoFamily
        self.graph.space.expect(law.requirements)
        return law

    def _censored(self, rv: Any, value: Tensor) -> Iterator[Factor]:
        """A datum on a bound stands for all the mass beyond it."""
        base, *bounds = rv.owner.inputs
        lower, upper = (self.graph.tensor(bound).values for bound in bounds)
        y = value.values
        if y is None or lower is None or upper is None or np.any((y < lower) | (y > upper) | (lower == upper)):
            raise NoFamily
        for side, chosen in ((0, (lower < y) & (y < upper)), (-1, y == lower), (1, y == upper)):
            if not chosen.any():
                continue
            with self.graph.space.where(chosen) as (plate, at):
                law = self._law(base, value.at(at), at)
            if side and (law.distribution.cdf is None or law.is_truncated or law.outcome != value.at(at)):
                raise NoFamily
            yield from self.guarded(self._beyond(law, side, plate) if side else Factor.of(law, plate, self.role))

    def _beyond(self, law: Law, side: int, plate: Plate) -> Factor:
        facts = Facts.of(self.graph.space.model, plate)
        if not all(map(facts.holds, law.outcome_conditions)):
            raise NoFamily
        ends = (law.outcome, sp.oo) if side > 0 else (-sp.oo, law.outcome)
        return Factor(law.distribution.mass(*ends, *law.arguments), plate, law.requirements, role=self.role)

    def _hurdle(self, rv: Any, value: Tensor) -> Iterator[Factor]:
        """A coin says whether a datum is 0. The others come from the base law, which must be valid on every row."""
        _, weights, _, base = rv.owner.inputs
        space, y = self.graph.space, value.values
        if y is None or not y.any():
            raise NoFamily
        with space.over(value.shape) as (plate, at):
            chance = self.graph.tensor(weights).at((*at, sp.Integer(2)))
            coin = Law("Bernoulli", space.constant(y != 0).at(at), (chance,))
            space.expect(coin.requirements)
            with space.hiding_failures():  # on a row with 0, only the checks of the base law count
                requirements = self._law(base, sp.Dummy(), at).requirements
            for requirement in requirements:
                space.require(requirement)
        yield from self.guarded(Factor.of(coin, plate, self.role))
        with space.where(y != 0) as (plate, at):
            law = self._law(base, value.at(at), at)
        yield from self.guarded(Factor.of(law, plate, self.role))

    def _mixture(self, rv: Any, value: Tensor) -> Iterator[Factor]:
        """A point mass counts only on the rows that lie on it."""
        _, weights, *parts = rv.owner.inputs
        weight = self.graph.tensor(weights)
        atoms = [self.graph.tensor(part.owner.inputs[-1]).values for part in parts if _is_atom(part)]
        if not 1 < weight.shape[-1] <= MOST_COMPONENTS or any(map(outcome_axes, parts)) or len(atoms) > 1:
            raise NoFamily
        if atoms and (value.values is None or atoms[0] is None or len(parts) == 1):
            raise NoFamily
        if weight.values is not None and not np.allclose(weight.values.sum(axis=-1), 1):
            raise Unreadable("weights that do not add to 1")
        on_atom = np.broadcast_to(value.values == atoms[0] if atoms else False, value.shape)
        for is_on_atom in np.unique(on_atom):
            with self.graph.space.where(on_atom == is_on_atom) as (plate, at):
                weights_at = [weight.at((*at, sp.Integer(k + 1))) for k in range(weight.shape[-1])]
                laws = [
                    None
                    if _is_atom(part)
                    else self._law(part, value.at(at), at if len(parts) > 1 else (*at, sp.Integer(k + 1)))
                    for k, part in enumerate(parts if len(parts) > 1 else parts * len(weights_at))
                ]
                factor = self._mixed(weights_at, laws, bool(is_on_atom), plate)
                self.graph.space.expect(factor.support)
            if len(parts) - len(atoms) > 1 or on_atom.all():
                self._insist_on_validity(laws, plate)
            yield from self.guarded(factor)

    def _insist_on_validity(self, laws: list[Law | None], plate: Plate) -> None:
        """An invalid component drops out of PyMC's sum, on all rows at once, and the others remain."""
        space = self.graph.space
        space.guards += [Guard(need, plate, problem="") for law in laws if law for need in law.requirements]
        if space.unproved():
            raise Unreadable(UNCHECKED)

    def _mixed(self, weights: list[sp.Expr], laws: list[Law | None], is_on_atom: bool, plate: Plate) -> Factor:
        model = self.graph.space.model
        facts, terms, support = Facts.of(model, plate), [], [weight >= 0 for weight in weights]
        for weight, law in zip(weights, laws, strict=True):
            if law is None:
                terms.append(weight * int(is_on_atom))
                continue
            inside = sp.And(*(condition for condition in law.outcome_conditions if not facts.holds(condition)))
            terms.append(weight * sp.Piecewise((law.density, inside), (0, True)))
            support += law.requirements
        total = sp.Add(*weights)
        if any(map(model.unknowns_in, weights)) and not _is_whole_simplex(model, weights):
            with suppress(sp.PolynomialError):
                total = sp.cancel(
                    total.replace(lambda node: hasattr(node, "elementary"), lambda node: node.elementary())
                )
            support.append(sp.Eq(total, 1))
        unsettled = tuple(dict.fromkeys(condition for condition in support if condition is not sp.true))
        return Factor(sp.Add(*terms), plate, unsettled, role=self.role)


def _is_whole_simplex(model: Model, weights: list[sp.Expr]) -> bool:
    first = weights[0]
    if manifold_of(model, first) != "simplex":
        return False
    shares = model.unknowns[name_of(first)]
    return Counter(weights) == Counter(shares.entry(*first.indices[:-1], k + 1) for k in range(shares.shape[-1]))


def _is_atom(part: Any) -> bool:
    return kind_of(part.owner.op) == "DiracDeltaRV"


def _finite_part(term: sp.Expr) -> tuple[sp.Expr, sp.Basic]:
    """A log density where it is above -inf, and where that is."""
    if term == -sp.oo:
        return sp.S.Zero, sp.false
    if term.is_Add and term.has(-sp.oo):
        parts, conditions = zip(*map(_finite_part, term.args), strict=True)
        return sp.Add(*parts), sp.And(*conditions)
    if not (isinstance(term, sp.Piecewise) and term.has(-sp.oo)):
        return term, sp.true
    pieces, cases, earlier = [], [], sp.true
    for piece, condition in term.args:
        part, is_finite = _finite_part(piece)
        cases.append(sp.And(earlier, condition, is_finite))
        earlier &= ~condition
        if is_finite is not sp.false:
            pieces.append((part, condition))
    if not pieces:
        return sp.S.Zero, sp.false
    return sp.Piecewise(*pieces[:-1], (pieces[-1][0], True)), sp.to_nnf(sp.Or(*cases), simplify=False)
