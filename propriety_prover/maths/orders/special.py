"""Expansions of the special functions, given one of their argument z.

At a finite limit each is its Taylor series. Elsewhere, with remainders of the order of the first term left out:

    log gamma(z) = (z - 1/2) log z - z + log(2 pi)/2 + sum B_2k / (2k (2k - 1) z^(2k - 1))     as z -> oo,
    Phi(-z)      = exp(-z^2/2) / (z sqrt(2 pi)) * sum (-1)^k (2k - 1)!! / z^2k,
    I_0(z)       = exp(z) / sqrt(2 pi z) * sum ((2k - 1)!!)^2 / (k! (8z)^k),
    T_df(-z)     = c df^((df + 1)/2) z^-df * sum choose(-(df + 1)/2, k) df^k / ((df + 2k) z^2k),

where c is the constant of Student's density. Stirling's series may be differentiated, which gives the polygammas.
At 0 those come from gamma(z) = gamma(z + 1) / z.
"""

from collections.abc import Callable

import sympy as sp

from ..functions import Phi, StudentCdf
from .monomials import ONE
from .oracle import Cancelled, NoExpansion
from .series import Arithmetic, Series, choose

_Z = sp.Dummy("z", real=True)
_UNIT = Series.constant(1)


def limit(ring: Arithmetic, z: Series) -> sp.Expr:
    """A real number, or oo or -oo."""
    large, constant, small = ring.parts(z)
    if large and ring.sign(z) == 0:
        return sp.S.Zero
    if large and ring.is_below(ONE, (leading := ring.leading(z)).monomial):
        return leading.sign * sp.oo
    if large or not ring.is_small(small):
        raise Cancelled
    return constant


def taylor(ring: Arithmetic, z: Series, value: Callable[[sp.Expr], sp.Expr], slope: sp.Expr | None = None) -> Series:
    """A function that is smooth at the finite limit of z. `slope` is its derivative, if sympy does not know that."""
    _, centre, small = ring.parts(z)

    def coefficient(k: int) -> sp.Expr:
        if k == 0:
            return value(centre)
        derivative = value(_Z).diff(_Z, k) if slope is None else slope.diff(_Z, k - 1)
        return derivative.xreplace({_Z: centre}) / sp.factorial(k)

    return ring.power_series(coefficient, small)


def nearby(ring: Arithmetic, value: sp.Expr, *arguments: Series) -> Series:
    """A function that is smooth at the finite limits of its arguments, where it takes this value."""
    changes = (monomial for z in arguments for monomial in ring.parts(z).small.monomials)
    return ring.add(Series.constant(value), Series((), tuple(changes)))


def log_gamma(ring: Arithmetic, z: Series, derivative: int = 0) -> Series:
    """log gamma(z), or a derivative of that, for z that is positive from some point on."""
    centre = limit(ring, z)
    if centre is sp.oo:
        return _stirling(ring, z, derivative)
    side = -1 if centre is -sp.oo else ring.oracle.known_sign(centre)
    if side > 0 and derivative:
        return taylor(ring, z, lambda at: sp.polygamma(derivative - 1, at))
    if side > 0:
        return taylor(ring, z, lambda at: sp.log(_gamma(at)), sp.polygamma(0, _Z))
    if side < 0 or ring.sign(z) <= 0:
        raise NoExpansion("the argument of a gamma function is not positive")
    return ring.add(log_gamma(ring, ring.add(z, _UNIT), derivative), _log_derivative(ring, z, derivative).scaled(-1))


def _gamma(z: sp.Expr) -> sp.Expr:
    return sp.gamma(z, evaluate=bool(z.is_Rational and z < 20))  # a large factorial is of no use


def _log_derivative(ring: Arithmetic, z: Series, derivative: int) -> Series:
    if derivative == 0:
        return ring.log(z)
    return ring.power(z, sp.Integer(-derivative)).scaled((-1) ** (derivative - 1) * sp.factorial(derivative - 1))


def _stirling(ring: Arithmetic, z: Series, derivative: int) -> Series:
    def coefficient(k: int) -> sp.Expr:
        """Of z^-(k + derivative)."""
        if k % 2 == 0:
            return sp.S.Zero
        return sp.bernoulli(k + 1) / (k * (k + 1)) * choose(sp.Integer(-k), derivative) * sp.factorial(derivative)

    inverse = ring.power(z, sp.S.NegativeOne)
    tail = ring.multiply(ring.power_series(coefficient, inverse), *[inverse] * derivative)
    half = _log_derivative(ring, z, derivative).scaled(-sp.S.Half)
    if derivative:
        return ring.add(_log_derivative(ring, z, derivative - 1), half, tail)
    main = ring.multiply(z, ring.add(ring.log(z), Series.constant(-1)))
    return ring.add(main, half, Series.constant(sp.log(2 * sp.pi) / 2), tail)


def log_normal_cdf(ring: Arithmetic, z: Series) -> Series:
    if limit(ring, z) is not -sp.oo:
        return ring.log(normal_cdf(ring, z))
    mills = ring.power_series(lambda k: (-1) ** k * sp.factorial2(2 * k - 1), ring.power(z, sp.Integer(-2)))
    exponent = ring.add(ring.multiply(z, z), Series.constant(sp.log(2 * sp.pi))).scaled(-sp.S.Half)
    return ring.add(exponent, ring.log(z).scaled(-1), ring.log(mills))


def normal_cdf(ring: Arithmetic, z: Series) -> Series:
    centre = limit(ring, z)
    if centre is -sp.oo:
        return ring.exp(log_normal_cdf(ring, z))
    if centre is sp.oo:
        return _one_minus(ring, normal_cdf(ring, z.scaled(-1)))
    return taylor(ring, z, Phi, sp.exp(-(_Z**2) / 2) / sp.sqrt(2 * sp.pi))


def student_cdf(ring: Arithmetic, df: Series, z: Series) -> Series:
    freedom, centre = limit(ring, df), limit(ring, z)
    is_finite, is_fixed = centre not in (sp.oo, -sp.oo), df == Series.constant(freedom)
    if freedom is sp.oo and is_finite:
        return ring.add(nearby(ring, Phi(centre), z), Series((), ring.size(ring.power(df, sp.S.NegativeOne))))
    if freedom in (sp.oo, -sp.oo) or ring.oracle.known_sign(freedom) <= 0 or not (is_finite or is_fixed):
        raise NoExpansion("the degrees of freedom of a Student distribution function move with its argument")
    if not is_fixed:
        return nearby(ring, StudentCdf(freedom, centre), df, z)
    if centre is sp.oo:
        return _one_minus(ring, student_cdf(ring, df, z.scaled(-1)))
    half = (freedom + 1) / 2
    constant = sp.gamma(half) / (sp.gamma(freedom / 2) * sp.sqrt(freedom * sp.pi))
    if is_finite:
        return taylor(ring, z, lambda at: StudentCdf(freedom, at), constant * (1 + _Z**2 / freedom) ** -half)
    tail = ring.power_series(lambda k: choose(-half, k) * freedom**k / (freedom + 2 * k), ring.power(z, sp.Integer(-2)))
    return ring.multiply(ring.power(z.scaled(-1), -freedom), tail).scaled(constant * freedom**half)


def log_bessel(ring: Arithmetic, z: Series) -> Series:
    """log I_0(z), which is even."""
    centre = limit(ring, z)
    if centre is -sp.oo:
        return log_bessel(ring, z.scaled(-1))
    if centre is not sp.oo:
        return taylor(ring, z, lambda at: sp.log(sp.besseli(0, at)))
    inverse = ring.power(z.scaled(8), sp.S.NegativeOne)
    tail = ring.power_series(lambda k: sp.factorial2(2 * k - 1) ** 2 / sp.factorial(k), inverse)
    return ring.add(z, ring.log(z.scaled(2 * sp.pi)).scaled(-sp.S.Half), ring.log(tail))


def arctangent(ring: Arithmetic, z: Series) -> Series:
    centre = limit(ring, z)
    if centre not in (sp.oo, -sp.oo):
        return taylor(ring, z, sp.atan)
    reflected = arctangent(ring, ring.power(z, sp.S.NegativeOne)).scaled(-1)
    return ring.add(Series.constant(sp.sign(centre) * sp.pi / 2), reflected)


def _one_minus(ring: Arithmetic, series: Series) -> Series:
    return ring.add(_UNIT, series.scaled(-1))
