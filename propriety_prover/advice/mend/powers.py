"""The nearest improper prior that works: the exact range of k for which x^k gives a proper posterior."""

from collections.abc import Sequence

import sympy as sp

from ...maths.terms import fresh_name, powers
from ...model.factors import Factor
from ...model.model import Model
from ...model.quantities import Known, Variable
from ...render.text import condition_text
from ...search.driver import decide
from .edits import own_priors

DENOMINATORS, LARGEST, NEAR = (1, 2, 4, 10), 40, 2


def nearest_power(original: Model, flat: Model, scales: Sequence[Variable]) -> tuple[sp.Rational, str] | None:
    """One exponent for all the scales, whose priors are flat in `flat`, and a sentence on its range."""
    exponent = Known(fresh_name("k", flat.names), is_data=False)
    prior = Factor(sp.Mul(*(scale.symbol**exponent.symbol for scale in scales)), role="prior")
    decision = decide(flat.changed(factors=[prior], knowns=[exponent]), effort=2)
    if decision.proper_if is sp.false:
        return None
    candidates = _exponents(_present_power(original, scales[0]))
    k = next((k for k in candidates if flat.implies(decision.proper_if.xreplace({exponent.symbol: k}))), None)
    if k is None:
        return None
    link = "if and only if" if decision.is_exact else "if"
    condition = "always" if decision.proper_if is sp.true else f"{link} {condition_text(decision.proper_if)}"
    prior_text = " ".join(f"{scale.name}^{exponent.name}" for scale in scales)
    return k, f"With the prior {prior_text} the posterior is proper {condition}."


def _present_power(model: Model, scale: Variable) -> sp.Rational:
    pieces = (piece for factor in own_priors(model, scale) for piece in powers(factor.kernel))
    return sp.Add(*(power for base, power in pieces if base == scale.symbol and power.is_Rational))


def _exponents(present: sp.Rational) -> list[sp.Rational]:
    """Those near the present one first, and among them the plainest."""
    every = {sp.Rational(p, q) for q in DENOMINATORS for p in range(-LARGEST * q, LARGEST * q + 1)}
    gaps = {k: abs(float(k) - float(present)) for k in every}
    return sorted(every, key=lambda k: (gaps[k] > NEAR, k.q, gaps[k], k.p))
