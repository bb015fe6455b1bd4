"""A kernel is not integrable if it diverges along a path, for all values in a set of positive measure of what is held.

After the change of variables in `paths`, Tonelli's theorem lets L be integrated first. The order in L need not be
uniform in the other coordinates: the inner integral is infinite at each of their values, which is enough. They range
over their whole domains if every sign is proved there, and else over a small box that the witness places.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import sympy as sp

from ...maths.orders import NoExpansion, Oracle, UnknownSign, Vanishes
from ...maths.orders.order import deepening
from ...maths.orders.special import limit as limit_of
from ...maths.polynomials import affine_in
from ...maths.rows import written_out
from ...maths.terms import mentions
from ...model.facts import Facts
from ...model.model import Model
from ...model.quantities import Variable
from ...proof.inference import Cause, Declined, Inference, L, Rate, Witness, require
from .boxes import Box
from .causes import behaviour, place_name, plain
from .mass import Mass, mass_along, outcome_of, rates_of, require_fixed_plates, turning_term
from .paths import Follower, Path
from .signs import KernelSigns
from .support import require_inside, require_positive

MOST_ENTRIES = 200  # that are listed for the cross-check


@dataclass(frozen=True)
class Slice:
    """`centres` place the box, if one was needed. `proviso` is what must hold of the held unknowns besides."""

    path: Path
    mass: Mass
    centres: dict[Variable, sp.Expr]
    proviso: sp.Basic = sp.true


def check(goal: Model, witness: Witness) -> Inference:
    require_fixed_plates(goal)
    path = Path.read(goal, witness)
    box = Box.read(path.coordinates(goal), witness["centres"])
    signs = KernelSigns(Facts.of(box.model), box.ends)
    try:
        require_inside(path, signs)
        mass = mass_along(goal.factors_on(*(v.name for v in path.moving)), path.change, path.jacobian, signs)
        deciders = list(mass.order.deciders(signs))
        is_finite = outcome_of(deciders, signs.facts.has_sign, signs).finite_if is sp.true
        require(not is_finite, "the kernel is integrable along the path")
        for factor in goal.factors:
            require_positive(goal, factor, path.change, signs)
    except Vanishes:
        raise Declined("the kernel is 0 along the path") from None
    except NoExpansion as failure:
        turns_on = turning_term(failure, signs)
        raise Declined(f"Not settled {_where(path)}: {failure}.", turns_on is None, turns_on) from None
    condition, proviso = _divergence(deciders, box, signs)
    if (condition := goal.simplified(condition)) is sp.false:
        raise Declined("the kernel is not shown to diverge", turns_on=turning_term(UnknownSign(deciders[0]), signs))
    found = Slice(path, mass, box.used(signs.is_boxed), proviso)
    return Inference(
        infinite_if=condition,
        causes=(_cause(found, condition),),
        rates=_rates(found, box, signs.afresh()),
        is_generic=signs.is_generic,
        findings=found,
    )


def _where(path: Path) -> str:
    following = "".join(f", with {follower.variable.name} following" for follower in path.followers)
    return f"as {plain(path.pivot.entry)} -> {place_name(path.pivot.end)}{following}"


def _divergence(deciders: list[sp.Expr], box: Box, signs: KernelSigns) -> tuple[sp.Basic, sp.Basic]:
    """The condition on the constants, and the proviso on the held unknowns, under which the integral diverges."""
    while signs.is_zero(deciders[0]):
        deciders = deciders[1:]
    first, model = deciders[0], box.model
    if mentions(first, model.unknowns) and not signs.facts.is_positive(first):
        is_boxed = signs.is_boxed
        if (best := _supremum(first, box, signs.facts, is_boxed)) is not None:
            # Near a centre it takes larger values still, and near an end of a domain almost as large ones.
            return best >= 0 if is_boxed else best > 0, first > 0
    return outcome_of(deciders, signs.has_sign, signs).infinite_if, sp.true


def _supremum(term: sp.Expr, box: Box, facts: Facts, is_boxed: bool) -> sp.Expr | None:
    """Of a term that is affine and strictly monotone in each scalar unknown; or its value at the box's centre."""
    for name in sorted(box.model.unknowns_in(term)):
        variable = box.model.unknowns[name]
        form = affine_in(term, variable.symbol) if variable.is_plain and not variable.shape else None
        if form is None or not (slope := facts.sign(form[0])) or (is_boxed and variable not in box.centres):
            return None
        end = box.centres[variable] if is_boxed else variable.domain.upper if slope > 0 else variable.domain.lower
        if end.is_infinite:
            return sp.oo
        term = form[0] * end + form[1]
    return term if box.model.is_constant(term) else None


def _cause(found: Slice, condition: sp.Basic) -> Cause:
    pivot, followers = found.path.pivot, found.path.followers
    name = plain(pivot.entry)
    if not followers:
        detail = behaviour(name, pivot.end, pivot.side, found.mass.kernel)
        proviso = "" if found.proviso is sp.true else f" That holds wherever {plain(found.proviso)}."
        return Cause((name,), place_name(pivot.end), detail + proviso, condition)
    moves = [f"{f.variable.name} = {plain(_outline(f))}" for f in followers]
    route = ", ".join([f"{name} = {plain(pivot.value)}", *moves])
    order = plain(found.mass.order.at(L))
    detail = f"Along {route}, with u fixed, the mass per unit of log L is of order {order} as L -> inf, so it diverges."
    limits = {name: place_name(pivot.end)} | {follower.variable.name: _destination(follower) for follower in followers}
    limit = ", ".join(f"{moving} -> {place}" for moving, place in limits.items())
    if len(set(limits.values())) == 1 and pivot.end in (0, sp.oo, -sp.oo):
        limit = place_name(pivot.end)
    return Cause(tuple(variable.name for variable in found.path.moving), limit, detail, condition)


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


def _rates(found: Slice, box: Box, signs: KernelSigns) -> tuple[Rate, ...]:
    """At the centres, where the cross-check can follow the path."""
    path, variables = found.path, (*box.model.variables, *box.centres)
    if (
        not all(v in box.centres and v.size.is_Integer for v in variables)
        or sum(v.size for v in variables) > MOST_ENTRIES
    ):
        return ()
    if found.proviso is not sp.true or any(follower.is_anchored for follower in path.followers):
        return ()
    at_centres = {
        entry: value for variable, centre in box.centres.items() for entry, value in _entries(variable, centre)
    }
    arrays = box.model.arrays
    moving = {path.pivot.entry: path.pivot.value}
    for follower in path.followers:
        value = follower.value(*(limit.symbol for limit in follower.variable.plate))
        moving = {
            e: written_out(v, arrays).xreplace(at_centres) for e, v in _entries(follower.variable, value)
        } | moving
    coordinates = [follower.coordinate.name for follower in path.followers]
    held = {
        entry: value for entry, value in at_centres.items() if entry not in moving and not mentions(entry, coordinates)
    }
    return tuple(
        replace(rate, power=rate.power.xreplace(at_centres), held=held, jacobian=path.jacobian)
        for rate in rates_of(found.mass.order, moving, signs)
    )


def _entries(variable: Variable, value: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    indices = [limit.symbol for limit in variable.plate]
    for position in product(*(map(sp.Integer, range(1, size + 1)) for size in variable.shape)):
        yield variable.entry(*position), value.xreplace(dict(zip(indices, position, strict=True)))
