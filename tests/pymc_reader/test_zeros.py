"""Which terms are 0 only on a null set."""

import numpy as np
import pytest
import sympy as sp

from propriety_prover.maths.arrays import Array
from propriety_prover.maths.functions import InvLogit
from propriety_prover.maths.terms import index, span
from propriety_prover.model.facts import Facts
from propriety_prover.model.model import Model
from propriety_prover.model.quantities import UNIT, Domain, Known, Variable
from propriety_prover.model.zeros import is_rarely_zero

A, B, K = Variable("a"), Variable("b"), Variable("k", domain=Domain(integer=True))
W = Variable("w", (sp.Integer(2),), UNIT, manifold="simplex")
X = Known.of("x", Array(np.array([0, 1.5])))
a, b, i = A.symbol, B.symbol, index("i")
FACTS = Facts.of(Model((A, B, K, W), (), (X,)), (span(i, 2),))


@pytest.mark.parametrize(
    "term", [a - b, a + X.entry(i) * b, InvLogit(a) - InvLogit(b), abs(a) * sp.sign(b), sp.sqrt(1 + a**2) - 2]
)
def test_zero_on_a_null_set(term):
    assert is_rarely_zero(FACTS, term)


@pytest.mark.parametrize(
    "term",
    [
        a + abs(a),
        a - abs(a),
        sp.sign(a) + 1,
        X.entry(i) * a + X.entry(i) ** 2 * b,
        sp.sin(a) ** 2 + sp.cos(a) ** 2 - 1,
        sp.atan(a) + sp.atan(1 / a) + sp.pi / 2,
        K.symbol - 3,
        W.entry(1) + W.entry(2) - 1,
    ],
)
def test_zero_on_a_region(term):
    assert not is_rarely_zero(FACTS, term)
