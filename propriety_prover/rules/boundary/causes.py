"""Where a kernel diverges, in the user's names. Nothing here bears on a verdict."""

import sympy as sp

from ...maths.orders import NoExpansion, Oracle, Order
from ...maths.orders.order import deepening
from ...maths.orders.special import limit as limit_of
from ...proof.inference import Cause, L
from .mass import Mass
from .paths import Follower, Path

MOST_LETTERS = 60  # of a formula in a sentence


def place_name(point: sp.Expr) -> str:
    return {sp.oo: "inf", -sp.oo: "-inf"}.get(point) or plain(point)


def plain(term: sp.Basic) -> str:
    return str(term.xreplace({L: sp.Symbol("L")})).replace("**", "^").replace("Abs(", "abs(")


def in_terms_of(order: Order, x: sp.Expr, point: sp.Expr, side: int) -> sp.Expr:
    """The order as a term in a variable that tends to a point."""
    distance = sp.Dummy(positive=True)
    if point.is_infinite:
        # A plain symbol, or sympy would write |x|^-3 as |x| / x^4.
        size = sp.Abs(sp.Symbol(x.name) if x.is_Symbol else x, evaluate=False)
        return order.at(distance).xreplace({distance: x if point is sp.oo else size})
    term = order.at(L).xreplace({sp.log(L): sp.Abs(sp.log(distance), evaluate=False)}).xreplace({L: 1 / distance})
    return term.xreplace({distance: side * (x - point)})


def behaviour(name: str, point: sp.Expr, side: int, order: Order) -> str:
    """How a kernel of this order behaves as the named variable tends to a point, where it is not integrable."""
    formula = plain(in_terms_of(order, sp.Symbol(name), point, side))
    opening = f"As {name} -> {place_name(point)} the kernel"
    if formula == "1":
        return f"{opening} stays away from 0, so the mass there is infinite."
    if len(formula) > MOST_LETTERS or order.is_rough:
        return f"{opening} is too large to be integrable."
    return f"{opening} is of order {formula}, which is not integrable there."


def tending(path: Path) -> str:
    following = "".join(f", with {follower.variable.name} following" for follower in path.followers)
    return f"as {plain(path.pivot.entry)} -> {place_name(path.pivot.end)}{following}"


def cause_of(path: Path, mass: Mass, proviso: sp.Basic, condition: sp.Basic) -> Cause:
    pivot, followers = path.pivot, path.followers
    name = plain(pivot.entry)
    if not followers:
        detail = behaviour(name, pivot.end, pivot.side, mass.kernel)
        wherever = "" if proviso is sp.true else f" That holds wherever {plain(proviso)}."
        return Cause((name,), place_name(pivot.end), detail + wherever, condition)
    moves = [f"{f.variable.name} = {plain(_outline(f))}" for f in followers]
    route = ", ".join([f"{name} = {plain(pivot.value)}", *moves])
    order = plain(mass.order.at(L))
    detail = f"Along {route}, with u fixed, the mass per unit of log L is of order {order} as L -> inf, so it diverges."
    limits = {name: place_name(pivot.end)} | {follower.variable.name: _destination(follower) for follower in followers}
    limit = ", ".join(f"{moving} -> {place}" for moving, place in limits.items())
    if len(set(limits.values())) == 1 and pivot.end in (0, sp.oo, -sp.oo):
        limit = place_name(pivot.end)
    return Cause(tuple(variable.name for variable in path.moving), limit, detail, condition)


def _outline(follower: Follower) -> sp.Expr:
    """With c for the entry of its table, and u for that of its coordinate."""
    entries = dict.fromkeys(follower.shift.atoms(sp.Indexed), sp.Symbol("c", real=True))
    origin = follower.shift.xreplace(entries) + (follower.anchor if follower.is_anchored else 0)
    return origin + follower.scale * sp.Symbol("u", positive=True)


def _destination(follower: Follower) -> str:
    try:
        return place_name(deepening(L, Oracle(), lambda ring: limit_of(ring, ring.of(_outline(follower)))))
    except NoExpansion:
        return "+-inf"
