"""What both boundary rules say: the comparison lemma, the order of each factor, and why an integral converges."""

from collections.abc import Callable, Sequence

import sympy as sp

from ....maths.orders import Order
from ....model.factors import Factor
from ....model.model import Model
from ....rules.boundary.mass import Mass
from ...document import Blocks, Detail, Equation, Items, Lemma, Math, Series, Text, Value
from ...formulas.laws import product_of

MOST_FACTORS = 6  # whose orders are listed
MOST_INLINE = 15  # operations in a formula within a sentence

COMPARISON = Lemma(
    "Comparison integrals",
    [
        Text(
            r"Write $f \asymp g$ at a point if $f/g$ lies between two positive constants near it; then $f$ is "
            r"integrable there exactly when $g$ is. The function $x^{a} |\log x|^{b}$ is integrable at $\infty$ if and "
            r"only if $a < -1$, or $a = -1$ and $b < -1$, and at $0$ if and only if $a > -1$, or $a = -1$ and "
            r"$b < -1$. A further factor $e^{g(x)}$ with $g(x)/|\log x| \to -\infty$ makes it integrable, and one with "
            r"$g(x)/|\log x| \to \infty$ makes it not integrable."
        )
    ],
    [
        Text(
            r"Put $t = |\log x|$. The integral becomes that of $t^{b} e^{\pm(a + 1)t + g}$ for large $t$, "
            r"with the upper sign at $\infty$."
        )
    ],
)


def factor_orders(goal: Model, mass: Mass, names: Sequence[str], written: Callable[[Order], sp.Expr]) -> Blocks:
    """The order of each factor that moves, if there are a few. One that is its own order is passed over."""
    known = [(factor, written(order)) for factor, order in mass.factors if order is not None and not order.is_rough]
    if not 1 < len(known) == len(mass.factors) <= MOST_FACTORS:
        return
    shown = [(goal.abbreviate(product_of([factor], names)), factor, order) for factor, order in known]
    subjects = [(_subject(goal, factor, term), order) for term, factor, order in shown if term != order]
    level = [subject for subject, order in subjects if order == 1]
    claims = [Text("@x is of order @order", x=subject, order=order) for subject, order in subjects if order != 1]
    if level:
        template = r"@all @stay away from $0$ and $\infty$"
        claims.insert(0, Text(template, all=Series(level), stay="stays" if len(level) == 1 else "stay"))
    terms = [term for subject, order in subjects for term in (subject, order) if isinstance(term, sp.Basic)]
    if len(claims) > 1 and any(term.count_ops() > MOST_INLINE for term in terms):
        yield Detail(Text("Among the factors:"), Items(claims))
    elif claims:
        yield Detail(Text("Among the factors, @claims.", claims=Series(claims, "while")))


def _subject(goal: Model, factor: Factor, term: sp.Expr) -> Value:
    if factor.law is None or not factor.law.distribution.is_normalised or factor.law.outcome.is_number:
        if term.count_ops() <= MOST_INLINE:
            return term
        return Text("the factor in @names", names=Series([v for v in goal.variables if v.name in factor.names]))
    kind = "probability" if factor.law.distribution.is_discrete else "density"
    return Text("the @kind of @x", kind=("joint " if factor.plate else "") + kind, x=_outcome(goal, factor))


def _outcome(goal: Model, factor: Factor) -> Value:
    assert factor.law is not None
    names = sorted(goal.quantities.keys() & {symbol.name for symbol in factor.law.outcome.atoms(sp.Symbol)})
    return goal.quantities[names[0]] if len(names) == 1 else factor.law.outcome


def integrability(finite_if: sp.Basic, infinite_if: sp.Basic, is_exact: bool) -> Text:
    if sp.true in (finite_if, infinite_if):
        return Text("is integrable" if finite_if is sp.true else "is not integrable")
    if is_exact:
        return Text("is integrable exactly when @condition", condition=finite_if)
    claims = [
        Text(f"is {word}integrable if @condition", condition=condition)
        for word, condition in (("", finite_if), ("not ", infinite_if))
        if condition is not sp.false
    ]
    return Text("@claims", claims=Series(claims))


def asymptotic(left: Value, order: Order, right: sp.Expr, limit: Value) -> Blocks:
    yield Equation(left, r"\asymp", right, note=Text("as @limit", limit=limit), end="," if order.is_rough else ".")
    if order.is_rough:
        yield Text(r"up to a factor $1 + o(1)$ in the exponent.")


def tending(x: Value, point: sp.Expr, side: int, is_inner: bool = False) -> Math:
    arrow = (r"\downarrow" if side > 0 else r"\uparrow") if is_inner else r"\to"
    return Math(rf"@x {arrow} @point", x=x, point=point)
