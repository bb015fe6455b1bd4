"""Interval arithmetic with exact ends that may be open.

An interval encloses the values that a term takes wherever it is real and finite. Transcendental functions are
rounded outwards in ball arithmetic.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from . import ball_functions
from .functions import InvLogit, Opaque, Phi, Probability, Share

End = Fraction | float  # a float only for infinity
INF = math.inf
BITS = 128
RELATION_SIGNS = {">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}}
MOST_EXPONENT = 4096  # ends beyond 2 to this power, or its negative, are rounded outwards


@dataclass(frozen=True)
class Interval:
    lower: End = -INF
    upper: End = INF
    open_below: bool = False
    open_above: bool = False

    @staticmethod
    def point(value: Any) -> "Interval":
        return Interval(Fraction(value), Fraction(value))

    @staticmethod
    def of_floats(lower: float, upper: float) -> "Interval":
        first, last = (Fraction(end) if math.isfinite(end) else float(end) for end in (lower, upper))
        return Interval(first, last)

    @staticmethod
    def of_ball(ball: arb) -> "Interval":
        return Interval(_rounded(ball.lower(), -1), _rounded(ball.upper(), 1)) if ball.is_finite() else LINE

    @property
    def ball(self) -> arb:
        if not self.is_bounded:
            return arb.nan()
        lower, upper = (arb(fmpq(*Fraction(end).as_integer_ratio())) for end in (self.lower, self.upper))
        return lower.union(upper)

    @property
    def ends(self) -> tuple[tuple[End, bool], tuple[End, bool]]:
        return (self.lower, self.open_below or self.lower == -INF), (self.upper, self.open_above or self.upper == INF)

    @property
    def signs(self) -> frozenset[int]:
        """The signs that a value may have."""
        excluded = (self.lower == 0 and self.open_below) or (self.upper == 0 and self.open_above)
        possible = {-1: self.lower < 0, 0: self.lower <= 0 <= self.upper and not excluded, 1: self.upper > 0}
        return frozenset(sign for sign, holds in possible.items() if holds)

    @property
    def is_bounded(self) -> bool:
        return self.lower > -INF and self.upper < INF

    def __neg__(self) -> "Interval":
        return Interval(-self.upper, -self.lower, self.open_above, self.open_below)

    def __add__(self, other: "Interval") -> "Interval":
        lower = -INF if -INF in (self.lower, other.lower) else self.lower + other.lower
        upper = INF if INF in (self.upper, other.upper) else self.upper + other.upper
        return Interval(lower, upper, self.open_below or other.open_below, self.open_above or other.open_above)

    def __mul__(self, other: "Interval") -> "Interval":
        return _hull([_end_product(*a, *b) for a in self.ends for b in other.ends])

    def __abs__(self) -> "Interval":
        if self.lower < 0 < self.upper:
            return _hull([(Fraction(0), False), (-self).ends[1], self.ends[1]])
        return self if self.lower >= 0 else -self

    def __or__(self, other: "Interval") -> "Interval":
        return _hull([*self.ends, *other.ends])

    def __and__(self, other: "Interval") -> "Interval":
        lower, open_below = max(self.ends[0], other.ends[0])
        upper, open_above = min(self.ends[1], other.ends[1], key=lambda end: (end[0], not end[1]))
        return Interval(lower, upper, open_below, open_above)

    def __contains__(self, other: "Interval") -> bool:
        return (self | other).ends == self.ends

    def reciprocal(self) -> "Interval":
        if self.lower < 0:
            return -(-self).reciprocal() if self.upper <= 0 else LINE
        if self.upper == 0:
            return LINE
        lower = Fraction(0) if self.upper == INF else 1 / self.upper
        return Interval(lower, 1 / self.lower if self.lower else INF, self.ends[1][1], self.open_below)

    def power(self, exponent: "Interval") -> "Interval":
        whole = exponent.lower == exponent.upper and Fraction(exponent.lower).denominator == 1
        if whole and (k := int(exponent.lower)) and abs(k) <= 64:
            base = self if k % 2 else abs(self)
            raised = Interval(base.lower ** abs(k), base.upper ** abs(k), base.open_below, base.open_above)
            return raised if k > 0 else raised.reciprocal()
        if self.lower < 0 and (exponent.lower != exponent.upper or whole):
            return LINE
        if self.upper <= 0:
            return Interval(Fraction(0), Fraction(1))
        positive = exp(log(self) * exponent)
        if 0 not in self.signs:
            return positive
        return positive | Interval(Fraction(0), Fraction(1 if 0 in exponent.signs else 0))


LINE = Interval()
ABOVE_ZERO = Interval(Fraction(0), INF, open_below=True)
OPEN_UNIT = Interval(Fraction(0), Fraction(1), True, True)


def _end_product(a: End, a_open: bool, b: End, b_open: bool) -> tuple[End, bool]:
    if a == 0 or b == 0:
        return Fraction(0), not ((a == 0 and not a_open) or (b == 0 and not b_open))
    if INF in (abs(a), abs(b)):
        return (INF if (a > 0) == (b > 0) else -INF), True
    return a * b, a_open or b_open


def _hull(ends: list[tuple[End, bool]]) -> Interval:
    lower, open_below = min(ends)
    upper, open_above = max(ends, key=lambda end: (end[0], not end[1]))
    return Interval(lower, upper, open_below, open_above)


def _rounded(exact: arb, outwards: int) -> End:
    mantissa, exponent = map(int, exact.man_exp())
    size = exponent + mantissa.bit_length()
    if abs(size) <= MOST_EXPONENT:
        return mantissa * Fraction(2) ** exponent
    sign, grows = (1 if mantissa > 0 else -1), (mantissa > 0) == (outwards > 0)
    if size > 0:
        return sign * INF if grows else Fraction(sign * 2 ** (MOST_EXPONENT - 1))
    return Fraction(sign, 2**MOST_EXPONENT) if grows else Fraction(0)


def _in_balls(function: type, *arguments: Interval) -> Interval:
    """Tight on a point, and soon useless on a wide interval."""
    with ctx.workprec(BITS):
        return Interval.of_ball(ball_functions.FUNCTIONS[function](*(argument.ball for argument in arguments)))


def _increasing(
    at: Callable[[Interval], Interval], exact: dict[End, End], domain: Interval, image: Interval
) -> Callable[[Interval], Interval]:
    """The extension to intervals of a strictly increasing function, from its values at points."""

    def value(end: End) -> Interval:
        return Interval(exact[end], exact[end]) if end in exact else at(Interval.point(end))

    def extension(x: Interval) -> Interval:
        if (x := x & domain).upper <= domain.lower:
            return image
        return Interval(value(x.lower).lower, value(x.upper).upper, x.open_below, x.open_above) & image

    return extension


def _sigmoid(function: type, image: Interval) -> Callable[[Interval], Interval]:
    """It rises over the whole line, through the middle of its image at 0."""
    exact: dict[End, End] = {-INF: image.lower, _ZERO: (image.lower + image.upper) / 2, INF: image.upper}
    return _increasing(partial(_in_balls, function), exact, LINE, image)


_ZERO, _HALF, _ONE, _TWO = Fraction(0), Fraction(1, 2), Fraction(1), Fraction(2)
_WAVE = Interval(-_ONE, _ONE)
exp = _increasing(partial(_in_balls, sp.exp), {-INF: _ZERO, _ZERO: _ONE, INF: INF}, LINE, ABOVE_ZERO)
log = _increasing(partial(_in_balls, sp.log), {_ZERO: -INF, _ONE: _ZERO, INF: INF}, ABOVE_ZERO, LINE)
_digamma = _increasing(partial(_in_balls, sp.polygamma, Interval.point(0)), {_ZERO: -INF, INF: INF}, ABOVE_ZERO, LINE)
_negated_trigamma = _increasing(
    lambda x: -_in_balls(sp.polygamma, Interval.point(1), x), {_ZERO: -INF, INF: _ZERO}, ABOVE_ZERO, -ABOVE_ZERO
)


def _loggamma(x: Interval) -> Interval:
    """log Gamma is convex on (0, inf), and its least value, above -1/8, lies between 1.46 and 1.47."""
    if x.signs != {1}:
        return LINE
    ends = [
        _in_balls(sp.loggamma, Interval.point(end)) if 0 < end < INF else Interval(INF, INF)
        for end in (x.lower, x.upper)
    ]
    is_monotone = x.upper <= Fraction(146, 100) or x.lower >= Fraction(147, 100)
    return Interval(min(end.lower for end in ends) if is_monotone else Fraction(-1, 8), max(end.upper for end in ends))


def _polygamma(order: Interval, x: Interval) -> Interval:
    if x.signs != {1} or order.lower != order.upper or order.lower not in (0, 1):
        return LINE
    if order.lower == 0:
        return _digamma(x)
    return -_negated_trigamma(x)


def _maximum(*parts: Interval) -> Interval:
    return reduce(Interval.__and__, (Interval(part.lower, INF, part.open_below) for part in parts)) & reduce(
        Interval.__or__, parts
    )


FUNCTIONS: dict[type, Callable[..., Interval]] = {
    sp.Add: lambda *parts: reduce(Interval.__add__, parts),
    sp.Mul: lambda *parts: reduce(Interval.__mul__, parts),
    sp.Pow: Interval.power,
    sp.Abs: abs,
    sp.Max: _maximum,
    sp.Min: lambda *parts: -_maximum(*(-part for part in parts)),
    sp.exp: exp,
    sp.log: lambda x: log(x) if x.upper > 0 else LINE,
    sp.loggamma: _loggamma,
    sp.gamma: lambda x: exp(_loggamma(x)) if x.signs == {1} else LINE,
    sp.polygamma: _polygamma,
    sp.sin: lambda x: _in_balls(sp.sin, x) & _WAVE,
    sp.cos: lambda x: _in_balls(sp.cos, x) & _WAVE,
    sp.besseli: lambda order, x: _in_balls(sp.besseli, order, x) & (Interval(_ONE) if order.signs == {0} else LINE),
    sp.KroneckerDelta: lambda *_: Interval(_ZERO, _ONE),
    sp.sign: lambda x: Interval(Fraction(min(x.signs)), Fraction(max(x.signs))),
    sp.floor: lambda x: x + Interval(-_ONE, _ZERO),
    sp.ceiling: lambda x: x + Interval(_ZERO, _ONE),
    sp.sinh: lambda x: (exp(x) + -exp(-x)) * Interval.point(_HALF),
    sp.cosh: lambda x: (exp(x) + exp(-x)) * Interval.point(_HALF) & Interval(_ONE, INF),
    sp.asin: _increasing(partial(_in_balls, sp.asin), {_ZERO: _ZERO}, _WAVE, Interval(-_TWO, _TWO)),
    sp.atan: _sigmoid(sp.atan, Interval(-_TWO, _TWO)),
    sp.tanh: _sigmoid(sp.tanh, Interval(-_ONE, _ONE, True, True)),
    sp.erf: _sigmoid(sp.erf, Interval(-_ONE, _ONE, True, True)),
    Phi: _sigmoid(Phi, OPEN_UNIT),
    InvLogit: _sigmoid(InvLogit, OPEN_UNIT),
}
_CONSTANTS = {
    sp.pi: Interval(Fraction("3.14159265358979323846"), Fraction("3.14159265358979323847")),
    sp.E: Interval(Fraction("2.71828182845904523536"), Fraction("2.71828182845904523537")),
}


def _share(term: Share, *arguments: Interval) -> Interval:
    """A gamma or beta law puts mass on both sides of every point inside its range."""
    is_inside = all(argument in ABOVE_ZERO for argument in arguments)
    return OPEN_UNIT if is_inside and (len(arguments) == 2 or arguments[-1] in OPEN_UNIT) else Interval(_ZERO, _ONE)


def enclose(term: sp.Basic, known: Callable[[sp.Basic], Interval | None] = lambda _: None) -> Interval:
    """An interval that holds the term's values. `known` may answer first for any subterm."""
    if term.is_Rational:
        return Interval.point(Fraction(term.p, term.q))
    if term in _CONSTANTS:
        return _CONSTANTS[term]
    if (answer := known(term)) is not None:
        return answer
    if type(term) in FUNCTIONS:
        return FUNCTIONS[type(term)](*(enclose(argument, known) for argument in term.args))
    if isinstance(term, Probability):
        return OPEN_UNIT
    if isinstance(term, Share):
        return _share(term, *(enclose(argument, known) for argument in term.args))
    if type(term) in ball_functions.FUNCTIONS:
        return _in_balls(type(term), *(enclose(argument, known) for argument in term.args))
    if isinstance(term, Opaque):
        return Interval(enclose(term.args[1], known).lower, enclose(term.args[2], known).upper)
    if isinstance(term, sp.Piecewise):
        return reduce(Interval.__or__, (enclose(value, known) for value, _ in term.args))
    if isinstance(term, sp.Symbol) and (term.is_nonnegative or term.is_nonpositive):
        half_line = Interval(_ZERO, INF, open_below=bool(term.is_nonzero))
        return half_line if term.is_nonnegative else -half_line
    return LINE
