"""Finds the points and the paths at which a kernel's order decides."""

from ..tactic import Aim, Tactic

TACTICS = (
    Tactic("boundary.ends", rank=30, cost=0),
    Tactic("boundary.slice", rank=53, proves=Aim.INFINITE, cost=2),
    Tactic("boundary.compact", rank=59, proves=Aim.FINITE, cost=0),
    # The search in floats is dear, so it is kept for goals near the root.
    Tactic("boundary.slice", rank=65, proves=Aim.INFINITE, cost=5, finder="boundary.routes"),
    Tactic("boundary.slice", rank=100, proves=Aim.INFINITE, finder="boundary.survey", root_only=True),
)
