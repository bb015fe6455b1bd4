"""Whether a kernel is bounded on every compact part of an open interval.

Sums, products and continuous functions keep that property. A quotient or a logarithm needs an argument that is
continuous and never 0, or that stays a fixed distance from 0.
"""

from collections.abc import Iterator, Sequence

import sympy as sp

from ...maths.functions import Probability, Share, StudentCdf
from ...maths.orders import Oracle
from ...maths.terms import mentions, name_of, powers
from ...model.facts import Facts
from .identities import by_monotony

ALGEBRAIC = (sp.Add, sp.Mul, sp.Abs, sp.Max, sp.Min)
CONTINUOUS = (*ALGEBRAIC, sp.exp, sp.sin, sp.cos, sp.tanh, sp.sinh, sp.cosh, sp.atan, sp.erf)
STEPS = (sp.floor, sp.ceiling, sp.sign)


class Interior:
    """For the entry `x` of an unknown, jointly with those named in `also`, on their domains in `facts.model`."""

    def __init__(self, facts: Facts, x: sp.Expr, signs: Oracle, also: Sequence[str] = ()) -> None:
        self.facts, self.x, self.signs, self.also = facts, x, signs, also

    def moves(self, term: sp.Basic) -> bool:
        return mentions(term, [name_of(self.x), *self.also])

    def is_continuous(self, term: sp.Expr) -> bool:
        """And every part of it too."""
        return not any(self._threats(term, is_continuity=True))

    def threats(self, kernel: sp.Expr) -> Iterator[tuple[sp.Expr, Facts]]:
        """Subterms at whose zeros, or for want of knowing which, the kernel may be unbounded."""
        for base, exponent in powers(kernel):
            yield from self._power(base, exponent, False) if exponent != 1 else self._threats(base, False)

    def _threats(self, term: sp.Expr, is_continuity: bool) -> Iterator[tuple[sp.Expr, Facts]]:
        """To the term's being bounded, or continuous if that is asked."""
        is_entry = isinstance(term, sp.Symbol | sp.Indexed) and name_of(term) in self.also
        if term == self.x or is_entry or not self.moves(term):
            return
        if not is_continuity and self.facts.interval(term).is_bounded:
            return
        if term.is_Pow:
            yield from self._power(term.base, term.exp, is_continuity)
        elif isinstance(term, sp.Sum | sp.Product) and not self.moves(sp.Tuple(*term.limits)):
            inside = Interior(self.facts.inside(term), self.x, self.signs, self.also)
            yield from inside._threats(term.function, is_continuity)
        elif isinstance(term, sp.besseli) and term.args[0] == 0:
            yield from self._threats(term.args[1], is_continuity)
        elif isinstance(term, (sp.log, sp.gamma, sp.loggamma, sp.polygamma)):
            yield from self._apart(term.args[-1], {1}, is_continuity)
        elif isinstance(term, Share):
            shapes = term.args[:-1] if isinstance(term, StudentCdf) or not isinstance(term, Probability) else ()
            yield from (threat for shape in shapes for threat in self._apart(shape, {1}, True))
            yield from self._threats(term.args[-1], True)
        elif isinstance(term, sp.Piecewise) and not (is_continuity and any(self.moves(c) for _, c in term.args)):
            yield from (threat for value, _ in term.args for threat in self._threats(value, is_continuity))
        elif isinstance(term, CONTINUOUS) or (isinstance(term, STEPS) and not is_continuity):
            yield from (threat for argument in term.args for threat in self._threats(argument, is_continuity))
        else:
            yield term, self.facts

    def _power(self, base: sp.Expr, exponent: sp.Expr, is_continuity: bool) -> Iterator[tuple[sp.Expr, Facts]]:
        yield from self._threats(exponent, is_continuity)
        if not self.moves(base) and (not self.moves(exponent) or self.facts.is_positive(base)):
            return
        # 0^t jumps at t = 0.
        if self.facts.has_sign(exponent, {1} if is_continuity and self.moves(exponent) else {0, 1}):
            yield from self._threats(base, is_continuity)
        else:
            yield from self._apart(base, {-1, 1}, is_continuity)

    def _apart(self, term: sp.Expr, wanted: set[int], is_continuity: bool) -> Iterator[tuple[sp.Expr, Facts]]:
        """Threats to the term's staying away from 0 and from infinity, with one of the wanted signs."""
        if self.facts.interval(term).lower > 0 and not is_continuity:
            yield from self._threats(term, False)
            return
        yield from self._threats(term, True)
        if not self._has_sign(term, wanted):
            yield term, self.facts

    def _has_sign(self, term: sp.Expr, wanted: set[int]) -> bool:
        if not mentions(term, [name_of(self.x)]) and not self.facts.plate:
            return self.signs.has_sign(term, wanted)
        return self.facts.has_sign(term, wanted) or by_monotony(self.facts, term) <= wanted
