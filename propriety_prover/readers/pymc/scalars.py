"""PyTensor's operations on single numbers. A truth value is the number 0 or 1."""

from collections.abc import Callable
from functools import partial

import sympy as sp

from ...maths.functions import BetaCdf, GammaCdf, GammaTail, InvLogit, Opaque, Phi, complement
from ...maths.intervals import RELATION_SIGNS
from ...model.domains import power_conditions
from ...model.zeros import is_rarely_zero
from .. import limits
from .tensors import HIDDEN, INFINITE, MINUS_INFINITE, Unreadable, Workspace


def indicator(condition: sp.Basic) -> sp.Expr:
    return sp.Piecewise((1, condition), (0, True))


def truth(term: sp.Expr) -> sp.Basic:
    if isinstance(term, sp.Piecewise) and [value for value, _ in term.args] == [1, 0]:
        return term.args[0].cond
    return sp.And(*map(truth, term.args)) if term.is_Mul else sp.Ne(term, 0)


def has_infinity(term: sp.Basic) -> bool:
    """The ends of the range of an unknown function do not count."""
    parts = term.args[3:] if isinstance(term, Opaque) else term.args
    return term in (sp.oo, -sp.oo, sp.zoo, sp.nan) or any(map(has_infinity, parts))


def add(*terms: sp.Expr) -> sp.Expr:
    """With 1 - p as a probability of its own, whose tail can be read off."""
    total = sp.Add(*terms)
    constant, rest = total.as_coeff_Add()
    return complement(-rest) if constant == 1 else total


def multiply(*terms: sp.Expr) -> sp.Expr:
    """With its exponentials as one, so that mu^2 / mu is mu when mu is exp(a + b)."""
    parts = sp.Mul.make_args(sp.Mul(*terms))
    exponent = sp.Add(*(part.args[0] for part in parts if isinstance(part, sp.exp)))
    return sp.exp(exponent) * sp.Mul(*(part for part in parts if not isinstance(part, sp.exp)))


def _clip(x: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    """The lower end is tried first, which matters if it lies above the upper one."""
    if (upper - lower).is_extended_nonnegative:
        return sp.Min(sp.Max(x, lower), upper)
    return sp.Piecewise((lower, x < lower), (sp.Min(x, upper), True))


def _erfc(x: sp.Expr) -> sp.Expr:
    return 2 * Phi(-sp.sqrt(2) * x)


def _log_gamma(x: sp.Expr) -> sp.Expr:
    return sp.loggamma(x) if x.is_positive else sp.log(sp.Abs(sp.gamma(x)))


# By the name of the operation's class.
_EVERYWHERE: dict[str, Callable[..., sp.Expr]] = {
    "Add": add,
    "Sub": lambda x, y: add(x, -y),
    "Mul": multiply,
    "Neg": lambda x: -x,
    "Abs": sp.Abs,
    "Sign": sp.sign,
    "Exp": sp.exp,
    "Expm1": lambda x: sp.exp(x) - 1,
    "Sigmoid": InvLogit,
    "Softplus": lambda x: -sp.log(InvLogit(-x)),
    "Erf": lambda x: _erfc(-x) - 1,
    "Erfc": _erfc,
    "Erfcx": lambda x: sp.exp(x**2) * _erfc(x),
    "Sin": sp.sin,
    "Cos": sp.cos,
    "Tanh": sp.tanh,
    "Sinh": sp.sinh,
    "Cosh": sp.cosh,
    "ArcTan": sp.atan,
    "ArcSinh": lambda x: sp.log(x + sp.sqrt(x**2 + 1)),
    "Floor": sp.floor,
    "Ceil": sp.ceiling,
    "I0": lambda x: sp.besseli(0, x),
    "Identity": lambda x: x,
    "Maximum": sp.Max,
    "Minimum": sp.Min,
    "ScalarMaximum": sp.Max,
    "ScalarMinimum": sp.Min,
    "Clip": _clip,
}
# Each with its answer where an operand is not a number.
TESTS: dict[str, tuple[Callable[..., sp.Basic], bool]] = {
    "LT": (sp.Lt, False),
    "LE": (sp.Le, False),
    "GT": (sp.Gt, False),
    "GE": (sp.Ge, False),
    "EQ": (sp.Eq, False),
    "NEQ": (sp.Ne, True),
    "IsNan": (lambda x: sp.false, True),
}
_CONNECTIVES = {"AND": sp.And, "Mul": sp.And, "OR": sp.Or, "Add": sp.Or, "Invert": sp.Not}  # of truth values

# Each is a multiple of the logarithm of something.
_LOGARITHMS: dict[str, tuple[sp.Expr, Callable[[sp.Expr], sp.Expr]]] = {
    "Log": (sp.S.One, lambda x: x),
    "Log2": (1 / sp.log(2), lambda x: x),
    "Log10": (1 / sp.log(10), lambda x: x),
    "Log1p": (sp.S.One, lambda x: add(sp.S.One, x)),
    "Log1mexp": (sp.S.One, lambda x: 1 - sp.exp(x)),
}
# Their poles are at 0 and the negative integers.
_GAMMAS: dict[str, Callable[[sp.Expr], sp.Expr]] = {
    "GammaLn": _log_gamma,
    "Gamma": sp.gamma,
    "Psi": lambda x: sp.polygamma(0, x),
}
# Each with the condition under which it has a real value.
_SOMEWHERE: dict[str, tuple[Callable[..., sp.Expr], Callable[..., sp.Basic]]] = {
    "ArcSin": (sp.asin, lambda x: (x >= -1) & (x <= 1)),
    "ArcCos": (sp.acos, lambda x: (x >= -1) & (x <= 1)),
    "GammaInc": (GammaCdf, lambda shape, x: (shape > 0) & (x >= 0)),
    "GammaIncC": (GammaTail, lambda shape, x: (shape > 0) & (x >= 0)),
    "BetaInc": (BetaCdf, lambda a, b, x: (a > 0) & (b > 0) & (x >= 0) & (x <= 1)),
}
_EXPONENTS = {"Sqr": sp.Integer(2), "Sqrt": sp.S.Half, "Reciprocal": -sp.S.One}


def operation(space: Workspace, name: str, is_logical: bool) -> Callable[..., sp.Expr] | None:
    """As a function of terms, which notes its guards in the workspace."""
    if is_logical:
        return partial(_connected, _CONNECTIVES[name]) if name in _CONNECTIVES else None
    if name in _EXPONENTS:
        return lambda x: _power(space, x, _EXPONENTS[name])
    if name == "Pow":
        return partial(_power, space)
    if name == "TrueDiv":
        return lambda x, y: multiply(x, _power(space, y, -sp.S.One))
    if name in _LOGARITHMS:
        multiple, argument = _LOGARITHMS[name]
        return lambda x: multiple * _logarithm(space, argument(x))
    if name in _GAMMAS:
        return partial(_off_poles, space, _GAMMAS[name])
    if name in _SOMEWHERE:
        return partial(_on_domain, space, *_SOMEWHERE[name])
    return (lambda *terms: limits.checked(_EVERYWHERE[name](*terms))) if name in _EVERYWHERE else None


def _connected(connective: type, *terms: sp.Expr) -> sp.Expr:
    return indicator(connective(*map(truth, terms)))


def _logarithm(space: Workspace, x: sp.Expr) -> sp.Expr:
    """A factor that is 0 unless some test holds gives that test as a condition."""
    parts = list(sp.Mul.make_args(x))
    for k, part in enumerate(parts):
        if isinstance(part, sp.Piecewise) and part.args[1:] == ((0, True),):
            parts[k], test = part.args[0]
            for condition in sp.And.make_args(test):
                space.require(condition, MINUS_INFINITE)
    x = sp.Mul(*parts)
    space.require(x > 0)
    space.mark_zeros(x, MINUS_INFINITE)
    return sp.S.Zero if x.is_nonpositive else sp.log(x)


def _off_poles(space: Workspace, function: Callable[[sp.Expr], sp.Expr], x: sp.Expr) -> sp.Expr:
    space.mark_zeros(sp.sin(sp.pi * x), INFINITE, unless=x > 0)
    return function(x)


def _on_domain(space: Workspace, function: Callable[..., sp.Expr], domain: Callable, *terms: sp.Expr) -> sp.Expr:
    space.require(domain(*terms))
    return function(*terms)


def tested(space: Workspace, name: str, operands: Callable[[], sp.Tuple]) -> sp.Expr:
    """A test swallows a missing value, so its operands need none."""
    (test, otherwise), (terms, is_defined) = TESTS[name], space.defined(operands)
    answer = _settled(space, test(*terms))
    return indicator(~is_defined | answer if otherwise else is_defined & answer)


def _settled(space: Workspace, test: sp.Basic) -> sp.Basic:
    """Bambi asks whether a sigmoid is exactly 1, which only rounding can bring about."""
    if not (test.is_Relational and space.model.unknowns_in(test)) or test.has(sp.oo, -sp.oo):
        return test
    signs, wanted = space.facts(test).interval(test.lhs - test.rhs).signs, RELATION_SIGNS[test.rel_op]
    return sp.true if signs <= wanted else sp.false if signs.isdisjoint(wanted) else test


def _power(space: Workspace, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base == 0 and not exponent.is_positive:
        raise Unreadable(INFINITE)
    if exponent != 0:
        space.mark_zeros(base, INFINITE, unless=exponent > 0)
    for condition in power_conditions(space.model, space.plate, base, exponent):
        # It may ask too much where the base is 0 or the exponent is whole.
        exceptions = base * sp.sin(sp.pi * exponent)
        is_exact = exponent.is_number or is_rarely_zero(space.facts(exceptions), exceptions)
        space.require(condition, "" if is_exact else HIDDEN)
    return limits.power(base, exponent)
