"""Finders for the rules on vectors, matrices and simplices."""

from ..tactic import Aim, Tactic

TACTICS = (
    Tactic("matrix.wishart", 13, cost=0),
    Tactic("matrix.stack", 14, final=True, cost=0),
    Tactic("matrix.independent", 15, final=True, cost=0, finder="matrix.diagonal"),
    Tactic("matrix.dirichlet", 25, cost=0, finder="exact.plain"),
    Tactic("matrix.softmax", 42, cost=0),
    Tactic("matrix.regressions", 43, cost=0, finder="matrix.samples"),
    Tactic("matrix.process", 44, Aim.FINITE, cost=0, finder="matrix.samples"),
    Tactic("matrix.scatter", 44, Aim.FINITE, cost=0),
    Tactic("matrix.nugget", 45, Aim.FINITE, cost=5),
    Tactic("matrix.independent", 56, Aim.INFINITE, cost=3),
    Tactic("matrix.separate", 57, final=True, cost=0),
    Tactic("matrix.correlate", 57, cost=0),
    Tactic("matrix.groups", 58, Aim.FINITE, cost=0),
    Tactic("matrix.latent", 59),
)
