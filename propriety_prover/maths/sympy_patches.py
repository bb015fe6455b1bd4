"""Three changes to sympy 1.14, made on import. Substitution builds terms anew, so no care in our code could avoid them.

1. To build a Sum or a Product, sympy lifts each Piecewise in the body to the top. It lifts them out of inner sums
   too, which sets their indices free and changes the value. The lifting is turned off.
2. To list the free symbols of a Sum, as most questions about a sign do, it rebuilds the body. The list is kept instead.
3. To sign a rational function it may differentiate and isolate roots for minutes. It now leaves that sign unknown.
"""

from functools import lru_cache

import sympy as sp
from sympy.concrete import expr_with_limits
from sympy.core import exprtools

_monotonic_sign = exprtools._monotonic_sign


@lru_cache(maxsize=1 << 12)
def _free_symbols(reduction: sp.Expr) -> frozenset[sp.Basic]:
    free = frozenset(reduction.function.free_symbols)
    for index, *ends in reduction.limits:
        free = free - {index} | sp.Tuple(*ends).free_symbols
    return free


def _sign_unless_nested(term: sp.Expr) -> sp.Expr | None:
    return None if any(not power.base.is_Atom for power in term.atoms(sp.Pow)) else _monotonic_sign(term)


expr_with_limits.piecewise_fold = lambda body: body
sp.Sum.free_symbols = sp.Product.free_symbols = property(lambda reduction: set(_free_symbols(reduction)))
exprtools._monotonic_sign = _sign_unless_nested
