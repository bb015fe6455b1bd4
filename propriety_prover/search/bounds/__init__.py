"""Finders for the rules that bound a kernel."""

from ..tactic import Aim, Tactic

# A rule whose subgoal is as large as its goal costs more, since the whole search is run on that again.
TACTICS = (
    Tactic("bounds.uniform", 22, Aim.FINITE, cost=0, finder="bounds.proper_priors"),
    Tactic("bounds.forward", 44, Aim.FINITE, cost=2),
    Tactic("bounds.scale_mixture", 45),
    Tactic("bounds.majorise", 46, Aim.FINITE, cost=2),
    Tactic("bounds.minorise", 47, Aim.INFINITE, cost=4, finder="bounds.flexible_effects"),
    # These are quicker than the search for a divergent slice.
    Tactic("bounds.confine", 55, Aim.FINITE, cost=0),
    Tactic("bounds.uniform", 56, Aim.FINITE, cost=0),
    Tactic("bounds.location_scale", 57, Aim.FINITE),
    Tactic("bounds.lone_location", 57, Aim.FINITE),
    Tactic("bounds.mixture", 57, Aim.FINITE),
    Tactic("bounds.residual", 58, Aim.FINITE, cost=4),
    Tactic("bounds.rising", 73, final=True),
    Tactic("bounds.decentre", 74, Aim.FINITE),
    Tactic("bounds.minorise", 77, Aim.INFINITE, cost=5),
    Tactic("bounds.allocation", 78, Aim.INFINITE, cost=3),
    Tactic("bounds.almost_surely", 99, Aim.FINITE, root_only=True),
)
