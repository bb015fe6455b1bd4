"""The signs that an expansion of a goal's kernel asks for.

A sign is proved for almost all values of the unknowns if that can be done, and otherwise on a box of them, if one is
given. The weaker grounds are recorded, since the conclusion is then as weak.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Self

import numpy as np
import sympy as sp

from ...maths.balls import UNKNOWN, Balls, hull
from ...maths.functions import Grid, LeastEigenvalue
from ...maths.orders import Oracle, UnknownSign
from ...maths.orders.oracle import indices_of
from ...maths.polynomials import total
from ...maths.rows import Rows, written_out, written_size
from ...maths.terms import Plate, mentions, names_in, plate_of, plate_size, subterms
from ...model.facts import ANY_SIGN, Facts, is_short
from ...model.manifolds import is_symmetric
from ...model.prover import Signs
from ...model.residuals import nonzero_almost_everywhere

MOST_WRITTEN = 60  # terms of the sums in an identity that is checked by writing them out
MOST_CLASSES = 8  # of rows on which a term is checked to be identically 0
RELATIONS = {-1: sp.Lt, 0: sp.Eq, 1: sp.Gt}


class Grounds(Flag):
    EVERYWHERE = 0
    ALMOST_ALL_DATA = auto()
    BOX = auto()


@dataclass
class Record:
    """What the signs that were used rest on, and the sizes that an unproved one turned on."""

    grounds: Grounds = Grounds.EVERYWHERE
    margins: list[sp.Expr] = field(default_factory=list)


@dataclass(eq=False)
class KernelSigns(Oracle):
    """`mask` picks the rows in view from the innermost plate, which has `own` ranges.

    A class of rows keeps the `peaks` of the one that it was split from, or each would be split at its own in turn.
    """

    facts: Facts
    box: Mapping[str, np.ndarray] = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    mask: tuple[sp.Basic, ...] = ()
    own: int = 0
    peaks: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    _proved: dict[sp.Expr, tuple[Signs, Grounds]] = field(default_factory=dict, init=False)
    _on_rows: dict[sp.Expr, np.ndarray] = field(default_factory=dict, init=False)

    def afresh(self) -> "KernelSigns":
        """With the same rows in view, and a record of its own."""
        fresh = replace(self, record=Record())
        fresh._proved.update(self._proved)
        return fresh

    @property
    def is_generic(self) -> bool:
        return Grounds.ALMOST_ALL_DATA in self.record.grounds

    @property
    def is_boxed(self) -> bool:
        return Grounds.BOX in self.record.grounds

    def sign(self, term: sp.Expr) -> int | None:
        if term.is_Rational:
            return super().sign(term)
        return next((sign for sign in (1, -1, 0) if self.has_sign(term, {sign})), None)

    def is_zero(self, term: sp.Expr) -> bool:
        """It is asked often and only saves work, so it tries no algebra."""
        if term.is_Atom or 0 not in self.facts.interval(term).signs:
            return term == 0
        is_settled = term in self._proved or self.facts.model.is_constant(term)
        if not is_settled and self.facts.rows is None:
            return any(piece in self._proved and self.is_zero(piece) for piece in _bases(term))
        return (is_settled or self._is_zero_on_first_row(term)) and self.has_sign(term, {0})

    def _is_zero_on_first_row(self, term: sp.Expr) -> bool:
        assert self.facts.rows is not None
        first = self if self.facts.rows.count <= MOST_WRITTEN else replace(self, facts=self.facts.on_rows(np.arange(1)))
        return not first._row_signs(term).any()

    def has_sign(self, term: sp.Expr, wanted: Collection[int]) -> bool:
        if term not in self._proved:
            self._proved[term] = self._best_signs(term)
        signs, grounds = self._proved[term]
        if not signs <= set(wanted):
            return False
        if grounds and not self.facts.signs(term, effort=0) <= set(wanted):
            self.record.grounds |= grounds
        return True

    def _best_signs(self, term: sp.Expr) -> tuple[Signs, Grounds]:
        best, grounds = ANY_SIGN, Grounds.EVERYWHERE
        for signs, basis, is_last in self._sign_bounds(term):
            if best & signs and not best <= signs:
                best, grounds = best & signs, grounds | basis
            if len(best) == 1 or is_last:
                break
        return best, grounds

    def _sign_bounds(self, term: sp.Expr) -> Iterator[tuple[Signs, Grounds, bool]]:
        """Proved sets of signs, the cheapest first, each with whether nothing more can be learnt."""
        facts, rows = self.facts, self.facts.rows
        yield facts.interval(term).signs, Grounds.EVERYWHERE, False
        if rows is not None and rows.knows(term):
            yield self._from_rows(term, Grounds.EVERYWHERE)
        yield (signs := facts.signs(term, effort=0)), Grounds.EVERYWHERE, False
        if len(signs) == 2 and 0 in signs:
            yield from self._without_zero(term)
        if self.box:
            yield self._boxed.signs(term, effort=0), Grounds.BOX, False
        if rows is not None or not mentions(term, indices_of(facts.plate)):
            yield self._from_rows(term, Grounds.BOX if mentions(term, self.box) else Grounds.EVERYWHERE)
        if is_short(term):
            yield from self._from_identities(term)
        yield from self._without_zero(term)

    @property
    def _boxed(self) -> Facts:
        quantities = self.facts.model.quantities
        keys = {name: quantities[name].base if quantities[name].shape else quantities[name].symbol for name in self.box}
        return self.facts.within({keys[name]: hull(balls) for name, balls in self.box.items()})

    def _from_rows(self, term: sp.Expr, grounds: Grounds) -> tuple[Signs, Grounds, bool]:
        signs = frozenset(self._row_signs(term).tolist())
        return ANY_SIGN if UNKNOWN in signs else signs, grounds, UNKNOWN not in signs

    def _row_signs(self, term: sp.Expr) -> np.ndarray:
        """One for each row in view, or one in all if the term is the same on every row."""
        if term not in self._on_rows:
            self._on_rows[term] = self._fresh_row_signs(term)
        return self._on_rows[term]

    def _fresh_row_signs(self, term: sp.Expr) -> np.ndarray:
        rows = self.facts.rows
        if rows is None or not rows.varies(term):
            rows = Rows({}, self.facts.model.arrays)
        if term.is_Mul:
            parts = np.array(np.broadcast_arrays(*map(self._row_signs, term.args)))
            return np.where((parts == UNKNOWN).any(0) & parts.all(0), UNKNOWN, parts.prod(0))
        if len(signs := self.facts.interval(term).signs) == 1:
            return np.array([*signs])
        whole = replace(self._boxed, plate=(), rows=Rows({}, rows.arrays), given=())
        balls = Balls(rows, self.box, whole.interval)
        if term.is_Pow and (term.exp.is_Integer or np.all(self._row_signs(term.base) == 1)):
            bases = self._row_signs(term.base)
            powers = np.where((bases == 0) & (not term.exp.is_positive), UNKNOWN, bases)
            return np.abs(powers) if term.exp.is_even else powers
        if isinstance(term, LeastEigenvalue):
            return np.array([1 if self.is_symmetric(term.args[0]) and balls.is_definite(term.args[0]) else UNKNOWN])
        found = balls.signs(term)
        if (is_open := found == UNKNOWN).any():
            rest = replace(whole, plate=self.facts.plate, rows=rows.take(is_open)) if rows.indices else whole
            found[is_open] = _close_signs(rest, term)
        return found

    def _without_zero(self, term: sp.Expr) -> Iterator[tuple[Signs, Grounds, bool]]:
        if (found := nonzero_almost_everywhere(self.facts, term)) and self._exceeds_zero(found.margin):
            yield frozenset({-1, 1}), Grounds.ALMOST_ALL_DATA if found.is_generic else Grounds.EVERYWHERE, False

    def _exceeds_zero(self, margin: sp.Expr) -> bool:
        if not (is_proved := self.facts.is_positive(margin)):
            self.record.margins.append(margin)
        return is_proved

    def _from_identities(self, term: sp.Expr) -> Iterator[tuple[Signs, Grounds, bool]]:
        facts, model = self.facts, self.facts.model
        yield facts.signs(_opened(term), effort=0), Grounds.EVERYWHERE, False
        yield facts.signs(term), Grounds.EVERYWHERE, False
        size = written_size(term)
        is_rounded = any(model.arrays[name].is_rounded for name in sorted(names_in(term) & model.arrays.keys()))
        if size.is_Integer and size <= MOST_WRITTEN and not is_rounded:
            plain = written_out(term, model.arrays)
            if plain != term and not plain.has(sp.nan, sp.zoo):
                yield facts.signs(_opened(plain), effort=1), Grounds.EVERYWHERE, False
        yield from self._from_means(term)

    def _from_means(self, term: sp.Expr) -> Iterator[tuple[Signs, Grounds, bool]]:
        """The mean of logarithms is below the logarithm of the mean, unless all the values are equal."""
        sums = subterms(term, lambda node: isinstance(node, sp.Sum) and len(node.limits) == 1)
        for logs in (node for node in sums if isinstance(node.function, sp.log)):
            value, (limit,) = logs.function.args[0], plate_of(logs)
            same = [s for s in sums if _renamed(s, limit.symbol) == sp.Sum(value, limit)]
            if not same or not self.facts.is_positive(limit.size) or not self.facts.inside(logs).is_positive(value):
                continue
            gap, mean = sp.Dummy(positive=True), sp.Dummy(positive=True)
            images = dict.fromkeys(same, limit.size * mean) | {logs: limit.size * sp.log(mean) - gap}
            rewritten = _opened(term.xreplace(images))
            unequal, equal = (self.facts.signs(part) for part in (rewritten, rewritten.xreplace({gap: 0})))
            yield unequal | equal, Grounds.EVERYWHERE, False
            spread = sp.Sum((value - sp.Sum(*_renamed(same[0], sp.Dummy(integer=True)).args) / limit.size) ** 2, limit)
            if (found := nonzero_almost_everywhere(self.facts, spread)) and self._exceeds_zero(found.margin):
                yield unequal, Grounds.ALMOST_ALL_DATA if found.is_generic else Grounds.EVERYWHERE, False

    @property
    def has_rows(self) -> bool:
        facts = self.facts
        if facts.rows is not None and len(facts.plate) == self.own:
            return facts.rows.count > 0
        return not self.mask and all(facts.is_positive(limit.size) for limit in facts.plate[-self.own :])

    @property
    def in_view(self) -> sp.Basic:
        return sp.And(*self.mask)

    def is_symmetric(self, matrix: Grid) -> bool:
        return is_symmetric(self.facts.model, matrix)

    def over(self, plate: Plate, body: sp.Basic) -> "KernelSigns":
        for limit in plate:
            if not self.facts.is_nonnegative(limit.size):
                raise UnknownSign(limit.size)
        super().over(plate, body)
        return replace(self, facts=self.facts.over(plate, body), mask=(), own=len(plate), peaks={})

    def split(self, term: sp.Expr) -> list[Self]:
        facts = self.facts
        if facts.rows is None:
            signs = [sign for sign in RELATIONS if not self.has_sign(term, ANY_SIGN - {sign})]
            narrowed = [replace(facts, given=(*facts.given, _claim(term, sign))) for sign in signs]
        else:
            on_rows = np.broadcast_to(self._row_signs(term), facts.rows.count)
            signs = sorted(set(on_rows.tolist()))
            narrowed = [facts.on_rows(on_rows == sign) for sign in signs]
            self.record.grounds |= Grounds.BOX if mentions(term, self.box) else Grounds.EVERYWHERE
        if UNKNOWN in signs or len(signs) < 2:
            return []
        return [self._class(alike, term, sign) for alike, sign in zip(narrowed, signs, strict=True)]

    def _class(self, facts: Facts, term: sp.Expr, sign: int) -> Self:
        alike = replace(self, facts=facts, mask=(*self.mask, _claim(term, sign)), peaks=dict(self.peaks))
        alike._proved[term] = frozenset({sign}), Grounds.EVERYWHERE
        return alike

    def total(self, term: sp.Expr, plate: Plate) -> sp.Expr:
        indices, rows = indices_of(plate), self.facts.rows
        is_alone = rows is not None and len(self.facts.plate) == len(plate)
        pieces = sp.Mul.make_args(term)
        if outside := [piece for piece in pieces if not mentions(piece, indices) and piece != 1]:
            return sp.Mul(*outside) * self.total(sp.Mul(*(piece for piece in pieces if piece not in outside)), plate)
        if rows is not None and is_alone and (exact := exact_total(rows, term)) is not None:
            return exact
        if rows is not None and (sums := [piece for piece in pieces if piece.is_Add]) and len(sums) == 1:
            return sp.Add(*(self.total(term / sums[0] * summand, plate) for summand in sums[0].args))
        if not self.mask:
            return total(term, plate) if term != 1 else plate_size(plate)
        if (only := self._only_row(rows, plate) if rows is not None else self._named_row(plate)) is not None:
            return term.xreplace(only)
        return sp.Sum(sp.Piecewise((term, self.in_view), (0, True), evaluate=False), *plate[::-1])

    def _only_row(self, rows: Rows, plate: Plate) -> dict[sp.Symbol, sp.Expr] | None:
        """The indices of the one row of the plate that is in view, whichever row of an outer plate is."""
        outer = indices_of(self.facts.plate) - indices_of(plate)
        if mentions(sp.Tuple(*self.mask, *plate), outer) or any(np.ptp(rows.indices[r.symbol]) for r in plate):
            return None
        return {limit.symbol: sp.Integer(int(rows.indices[limit.symbol][0])) for limit in plate}

    def _named_row(self, plate: Plate) -> dict[sp.Symbol, sp.Expr] | None:
        """The first row of a symbolic plate that has one, if the mask picks that alone."""
        (symbol, first, _), *others = plate
        is_named = not others and self.mask == (_claim(symbol - first, 0),) and self.facts.is_positive(plate[0].size)
        return {symbol: first} if is_named else None

    def peak(self, term: sp.Expr, plate: Plate) -> sp.Expr | None:
        if term in self.peaks:
            return self.peaks[term]
        whole = self.facts.rows if len(self.facts.plate) == len(plate) else self.facts.model.rows(plate)
        if whole is None or not whole.count:
            return None
        row = int(np.argmax(Balls(whole, self.box, Facts.of(self.facts.model).interval).of(term).astype(float)))
        self.peaks[term] = term.xreplace({symbol: sp.Integer(int(at[row])) for symbol, at in whole.indices.items()})
        return self.peaks[term]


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


def _bases(term: sp.Expr) -> list[sp.Expr]:
    """Those of the positive powers in a product, any of which makes it 0."""
    return [base for base, power in (piece.as_base_exp() for piece in sp.Mul.make_args(term)) if power.is_positive]


def _claim(term: sp.Expr, sign: int) -> sp.Basic:
    return RELATIONS[sign](term, 0, evaluate=False)


def _opened(term: sp.Expr) -> sp.Expr:
    """Multiplied out, but for the insides of sums."""
    sums = {node: sp.Dummy(real=True, positive=node.is_positive) for node in _sums(term)}
    plain = sp.expand(sp.expand_log(term.xreplace(sums), factor=True))
    return plain.xreplace({dummy: node for node, dummy in sums.items()})


def _sums(term: sp.Expr) -> list[sp.Basic]:
    return subterms(term, lambda node: isinstance(node, sp.Sum))


def _renamed(total: sp.Sum, index: sp.Symbol) -> sp.Sum:
    return total.xreplace({total.variables[0]: index})


def exact_total(rows: Rows, term: sp.Expr) -> sp.Expr | None:
    """The sum over the rows as a number, unless that would hide that it comes from rounded data."""
    exact = rows.rationals(term) if rows.knows(term) and not rows.rounded_in(term) else None
    return None if exact is None else sp.Rational(sum(exact.numerators.tolist()), exact.denominator)
