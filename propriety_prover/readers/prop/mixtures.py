"""Mixtures: w * Normal(...) + (1 - w) * PointMass(0), and sum(w[k] * Normal(mu[k], sd = s))."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from ...maths.terms import Plate
from ...model.domains import Guard, hull, is_proved, truth
from ...model.factors import Factor, Law
from ...model.quantities import Domain
from . import arrays, laws, outcomes
from .context import Context
from .laws import Frame
from .parsing import Node


@dataclass(frozen=True)
class Component:
    """weight * law, summed over `plate`. With no law it is a point mass at `atom`."""

    weight: sp.Expr
    law: Law | None
    conditions: tuple[sp.Basic, ...]
    domain: Domain
    plate: Plate
    context: Context

    @property
    def is_discrete(self) -> bool:
        return self.law is None or self.law.distribution.is_discrete


def is_mixture(node: Node) -> bool:
    return node.kind in ("sum", "product") or node.callee in ("sum", "PointMass")


def components(context: Context, node: Node, frame: Frame, plate: Plate = ()) -> Iterator[Component]:
    if node.kind == "sum":
        if minus := [sign for sign in node.children[1::2] if sign.text == "-"]:
            raise minus[0].error("The parts of a mixture are added.", "Write (1 - w) * ... with brackets.")
        for part in node.children[::2]:
            yield from components(context, part, frame, plate)
    elif node.callee == "sum" and len(node.arguments) == 1:
        inner = context.inside(node, node[1])
        if len(inner.plate) == len(context.plate):
            raise node.error("This sum has no index of its own.", "Write sum(w[k] * Normal(mu[k], sd = s)).")
        yield from components(inner, node[1], frame, (*plate, *inner.plate[len(context.plate) :]))
    elif node.kind == "product" and node[-2].text == "*":
        written = replace(node, children=node.children[:-2]) if len(node.children) > 3 else node[0]
        weight = frame.fit(context, context.value(written), written)
        context.require(weight >= 0, written, "This weight is negative", frame.axes)
        yield from (replace(one, weight=weight * one.weight) for one in components(context, node[-1], frame, plate))
    elif node.callee == "PointMass" and len(node.children) == 2:
        atom = context.scalar(node[1])
        if not atom.is_number:
            raise node[1].error("A point mass must be at a number.", "Write PointMass(0).")
        domain = Domain(atom, atom, bool(atom.is_integer), True, True)
        yield Component(sp.S.One, None, (sp.Eq(frame.outcome, atom),), domain, plate, context)
    else:
        law = laws.law_of(context, node, frame)
        laws.require_valid(context, law, frame, node)
        yield Component(sp.S.One, law, laws.where_dense(law), outcomes.fixed_domain(context, law), plate, context)


def domain_of(parts: list[Component], node: Node, is_prior: bool) -> Domain:
    if is_prior and any(part.law is None for part in parts):
        raise node.error("A parameter cannot have a point mass.", "Write u = z * v, with z ~ Bernoulli(w).")
    if len({part.domain.integer for part in parts if part.law}) > 1:
        raise node.error("This mixes discrete and continuous laws.", "Use laws of one kind, or PointMass.")
    if any(part.law and part.is_discrete for part in parts) and not all(part.domain.integer for part in parts):
        raise node.error("Beside a law of counts, a point mass must be at a whole number.", "Move it.")
    return hull(part.domain for part in parts)


def factors(context: Context, parts: list[Component], frame: Frame, blank: Factor, node: Node) -> list[Factor]:
    """Given data are split by which components can have produced them. A point mass there outweighs any density."""
    model = context.scope.model
    rows = model.rows(blank.plate)
    if rows is None or not rows.knows(frame.outcome):
        if len({part.is_discrete for part in parts}) > 1:
            raise node.error("A point mass beside a density needs data that are given.", "Give the data.")
        return [replace(blank, kernel=sp.Add(*(_term(part, part.conditions, frame) for part in parts)))]
    guard = Guard(sp.true, blank.plate, frame.node.place, outcomes.outside(frame.node, node))
    settled = [[one for one in part.conditions if truth(rows, one) is not None] for part in parts]
    is_proved(model, replace(guard, condition=sp.Or(*(sp.And(*conditions) for conditions in settled))))
    allowed = np.array([truth(rows, sp.And(*conditions)) for conditions in settled])
    is_discrete = np.array([part.is_discrete for part in parts])
    allowed[~is_discrete] &= ~allowed[is_discrete].any(axis=0)
    found = []
    for pattern in np.unique(allowed, axis=1).T:
        terms = (
            _term(part, tuple(one for one in part.conditions if one not in known), frame)
            for part, known, is_allowed in zip(parts, settled, pattern, strict=True)
            if is_allowed
        )
        chosen = (allowed == pattern[:, None]).all(axis=0)
        found += outcomes.restricted(context, replace(blank, kernel=sp.Add(*terms)), chosen, "rows")
    return found


def _term(part: Component, conditions: tuple[sp.Basic, ...], frame: Frame) -> sp.Expr:
    density = part.law.density if part.law else sp.S.One
    term = part.weight * laws.within(part.context, density, list(conditions), frame.axes, sp.S.Zero)
    return arrays.folded(part.context, sp.Sum, term, part.plate, is_listed=term.has(sp.Piecewise))
