"""Where a call of one of Stan's functions rejects the draw.

A rejection is an effect of the call, whatever becomes of its value, so each call that can reject adds a check to the
log density. A NaN is no rejection: it is harmless until it reaches the target or a function that checks for it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from . import scalars as s
from .algebra import as_grid, exp, total
from .containers import Container, Value, at, elementwise, holds_integers, names_in_value, shape_of
from .indexing import Slice, selected
from .matrices import KERNELS
from .scalars import Scalar, Term
from .writer import PERHAPS_DROPPED, TOLERANCE

_STRICT = ("add", "sub", "real", "exp", "log", "pow", "law", "lcdf", "lccdf", "lccdfs")


def _on_each_entry(check: Callable[..., Scalar], *values: Value) -> Scalar:
    checks = elementwise(check, *values)
    return total(shape_of(checks), lambda *k: at(checks, *k))


def above(op: str, low: Value, high: Value) -> Scalar:
    """The check that low < high ("lt") or low <= high ("le"), entry by entry. A NaN fails it."""
    return _on_each_entry(lambda a, b: s.requirement(s.apply(op, a, b)), low, high)


def computed(value: Value, *lenient: Value) -> Scalar:
    """The check that the formula for the value is a number, which a NaN among the `lenient` arguments may escape."""
    return _on_each_entry(_computed, value, *lenient)


def _computed(value: Scalar, *lenient: Scalar, label: str | None = None) -> Scalar:
    if not isinstance(value, Term):
        return 0
    if value.op == "sum" and not lenient:
        first, last, body = value.args
        return s.reduction("sum", value.bound[0], first, last, _computed(body, label=label))
    return Term("computed", (value, *lenient), label)


def perhaps_dropped(law: Scalar) -> Scalar:
    """Of a `~` with no real parameter in it. Stan checks it, and adds it only if it reads a local variable.

    It takes finitely many values, so it matters only where it is minus infinity.
    """
    return _computed(law, label=PERHAPS_DROPPED)


def has_real_parameter(law: Scalar, unknowns: frozenset[str]) -> bool:
    """Other than in a comparison, which gives a plain integer."""
    parts = s.parts_through([law], lambda term: () if term.op in s.COMPARISONS else term.args)
    return any(part.own & {s.HIDDEN, *unknowns} for part in parts)


def _unless_nan(*sides: Value) -> list[Scalar]:
    """That each is at least 0, or is NaN."""
    return [computed(elementwise(lambda x: s.apply("log", x), side), side) for side in sides]


def _choice(_: Value, n: Value, k: Value) -> list[Scalar]:
    return _unless_nan(*(elementwise(s.add, side, 1) for side in (n, k, elementwise(s.sub, n, k))))


def _mixture(value: Value, weight: Value, *parts: Value) -> list[Scalar]:
    if not isinstance(weight, Container):
        return [computed(value)]
    return [computed(value), above("le", weight, 1), above("lt", 0, elementwise(exp, *parts))]


def _kernel(scales: int, _: Value, *arguments: Value) -> list[Scalar]:
    return [*map(computed, arguments[:-scales]), *(above("lt", 0, scale) for scale in arguments[-scales:])]


def _hidden_markov(_: Value, emissions: Value, transitions: Container, initial: Container) -> list[Scalar]:
    return [is_simplex(initial), total(initial.shape, lambda j: is_simplex(selected(transitions, [j])))]


def is_simplex(x: Container) -> Scalar:
    return s.add(s.requirement(is_near(total(x.shape, x.at), 1)), above("le", 0, x))


def solver_checks(first: Scalar, times: Container, *arguments: Value) -> list[Scalar]:
    """The times are in order and after the first, and every argument is a number."""
    earlier, later = (selected(times, [part]) for part in (Slice(1, s.sub(times.shape[0], 1)), Slice(2)))
    numbers = [computed(value) for value in arguments if not isinstance(value, tuple) and names_in_value(value)]
    return [above("lt", first, times), above("le", earlier, later), *numbers]


def is_symmetric(x: Container) -> Scalar:
    return total(x.shape, lambda i, j: s.requirement(is_near(s.sub(x.at(i, j), x.at(j, i)), 0)))


def divisor_check(operator: str, a: Value, b: Value) -> Scalar:
    if operator in ("/", "./", "%", "%/%") and isinstance(b, Term) and b.names and b.is_integer and holds_integers(a):
        return s.requirement(s.negation(s.apply("eq", b, 0)))
    return 0


def is_near(value: Scalar, wanted: int) -> Scalar:
    return s.apply("le", s.apply("abs", s.sub(value, wanted)), TOLERANCE)


def is_definite(x: Container) -> Scalar:
    return s.requirement(s.apply("lt", 0, Term("least_eigenvalue", (as_grid(x),))))


# The checks of each function, given its value and its arguments.
CHECKS: dict[str, Callable[..., list[Scalar]]] = {
    **dict.fromkeys(
        ("log1m", "log1p", "atanh", "acosh", "tgamma", "gamma_p", "gamma_q"),
        lambda value, *args: [computed(value, *args)],
    ),
    **dict.fromkeys(("Phi", "inc_beta", "to_int"), lambda value, *_: [computed(value)]),
    **dict.fromkeys(("distance", "squared_distance"), lambda value, x, _: [] if shape_of(x) else [computed(value)]),
    **dict.fromkeys(("lchoose", "binomial_coefficient_log"), _choice),
    **{name: partial(_kernel, 3 if name == "gp_periodic_cov" else 2) for name in KERNELS},
    **dict.fromkeys(
        ("cholesky_decompose", "inverse_spd", "log_determinant_spd", "mdivide_left_spd"),
        lambda _, x, *b: [is_definite(x)],
    ),
    **{f"linspaced_{kind}": lambda _, n, a, b: [above("le", a, b)] for kind in ("vector", "row_vector", "array")},
    "lbeta": lambda _, a, b: _unless_nan(a, b),
    "log_mix": _mixture,
    "mdivide_right_spd": lambda _, b, x: [is_definite(x)],
    "hmm_marginal": _hidden_markov,
    "quad_form_sym": lambda _, x, y: [is_symmetric(x)],
}


def is_check(term: Any) -> bool:
    """Whether it can only reject."""
    if (skipped := {"add": 0, "choose": 1, "sum": 2}.get(s.op_of(term))) is not None:
        return all(part == 0 or is_check(part) for part in term.args[skipped:])
    return s.op_of(term) in ("require", "computed")


def needless_checks(terms: Sequence[Any]) -> set[Term]:
    """Of terms that are added together, the checks of values that the other terms hold, and so check themselves."""
    checks = [term for term in terms if s.op_of(term) == "computed"]
    held = spoilers([term for term in terms if not is_check(term)] if checks else [])
    return {check for check in checks if check.args[0] in held}


def spoilers(terms: Sequence[Any]) -> set[Term]:
    """Parts of the terms that are always computed, and in which a NaN spoils the whole."""
    return set(s.parts_through(terms, _always_written))


def _always_written(term: Term) -> Sequence[Any]:
    if term.op in ("mul", "div"):  # a weight goes unwritten if what it weighs is empty
        return [part for part, other in (term.args, term.args[::-1]) if getattr(other, "is_plain", True)]
    if term.op == "sum":
        return term.args[2:] if Term not in map(type, term.args[:2]) else ()
    return term.args if term.op in _STRICT else ()
