"""Finders for the rules on domains. Each prepares a goal for rules that have declined it."""

from ..tactic import Aim, Tactic

TACTICS = (
    Tactic("domain.comparable", 51, final=True, cost=0, finder="exact.plain"),
    Tactic("domain.decay", 59, Aim.FINITE, cost=0),
    Tactic("domain.amplitudes", 59, Aim.FINITE, cost=0, finder="domain.curves"),
    Tactic("domain.pieces", 59, cost=2),
    Tactic("domain.substitute", 59, Aim.FINITE, cost=1, finder="domain.logarithm"),
    Tactic("domain.substitute", 78, final=True),
    Tactic("domain.split", 84, final=True),
    Tactic("domain.shift", 85, final=True),
    Tactic("domain.summand", 87, Aim.FINITE, cost=2),
)
