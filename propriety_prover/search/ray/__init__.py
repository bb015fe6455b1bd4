"""Finders for the ray test."""

from ..tactic import Aim, Tactic

TACTICS = (
    Tactic("ray.logarithm", rank=48, proves=Aim.FINITE, finder="ray.log_intercept"),
    Tactic("ray.dispersion", rank=49, proves=Aim.FINITE, cost=0),
    Tactic("ray.criterion", rank=50, cost=0),
    Tactic("ray.centre", rank=52, cost=0),
    Tactic("ray.logarithm", rank=54),
    Tactic("ray.mixture", rank=54, cost=2),
    Tactic("ray.criterion", rank=66, cost=0, finder="ray.missing_data"),
)
