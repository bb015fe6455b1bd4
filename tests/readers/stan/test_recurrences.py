"""Loops that carry a state are read as folds, and agree with the same loops in Python."""

import numpy as np
import pytest
from helpers import model_of
from scipy import stats

from propriety_prover.maths.functions import Fold, Opaque
from propriety_prover.maths.terms import entries_of
from propriety_prover.numerics.density import log_kernel

N, T = 40, 12
CHANCE = np.random.default_rng(3)
DATA = {"N": N, "T": T, "seen": CHANCE.integers(0, 2, (N, T)), "y": CHANCE.normal(size=T).round(1)}
HEAD = """functions {
  int first_seen(array[] int row) { for (k in 1:size(row)) { if (row[k]) { return k; } } return 0; }
  int last_seen(array[] int row) { for (back in 0:size(row) - 1) { int k = size(row) - back; if (row[k]) return k; }
                                   return 0; } }
data { int N; int T; array[N, T] int seen; vector[T] y; }
transformed data { array[N] int first; array[N] int last;
  for (i in 1:N) { first[i] = first_seen(seen[i]); last[i] = last_seen(seen[i]); } }
parameters { vector<lower=0, upper=1>[T] a; real<lower=0, upper=1> p; }"""
FIRST, LAST = DATA["seen"].argmax(1), T - 1 - DATA["seen"][:, ::-1].argmax(1)


def never_seen_again(a, p):
    chi = np.ones(T)
    for t in reversed(range(T - 1)):
        chi[t] = 1 - a[t] + a[t] * (1 - p) * chi[t + 1]
    return np.log(chi[LAST]).sum()


def forward(a, p):
    total = 0
    for row, first in zip(DATA["seen"], FIRST, strict=True):
        mass = np.array([1.0, 0.0])
        for t in range(first + 1, T):
            mass = mass @ [[a[t], 1 - a[t]], [0, 1]] * ([p, 0] if row[t] else [1 - p, 1])
        total += np.log(mass.sum())
    return total


def moving_average(a, p):
    errors = [0, 0, 0]
    for y in DATA["y"][3:]:
        errors.append(y - a[0] * errors[-1] - p * errors[-3])
    return stats.norm.logpdf(errors).sum()


def carried_over(a, p):
    level, total = p, 0
    for t in range(T):
        level = level * a[t] + 1 if t else p
        total -= level
    return total


BODIES = {
    """vector[T] chi; chi[T] = 1;
    for (t in 1:T - 1) { int now; now = T - t; int next = now + 1;
      chi[now] = 1 - a[now] + a[now] * (1 - p) * chi[next]; }
    for (i in 1:N) 1 ~ bernoulli(chi[last[i]]);""": never_seen_again,
    """array[T] vector[2] mass; array[2] real part;
    for (i in 1:N) {
      mass[first[i]] = [1, 0]';
      for (t in first[i] + 1:T) for (k in 1:2) {
        for (j in 1:2) part[j] = mass[t - 1, j] * [[a[t], 1 - a[t]], [0, 1]][j, k];
        mass[t, k] = sum(part) * [[1 - p, p], [1, 0]][k, seen[i, t] + 1];
      }
      target += log(sum(mass[T]));
    }""": forward,
    """vector[T] e = rep_vector(0, T); for (t in 4:T) e[t] = y[t] - a[1] * e[t - 1] - p * e[t - 3];
    e ~ normal(0, 1);""": moving_average,
}


def assert_agrees(model, density):
    points = [{"a": CHANCE.uniform(size=T), "p": CHANCE.uniform()} for _ in range(3)]
    assert np.ptp([log_kernel(model, point) - density(**point) for point in points]) < 1e-8


@pytest.mark.parametrize("body", BODIES, ids=lambda body: BODIES[body].__name__)
def test_a_recurrence_is_a_fold(body):
    model = model_of(f"{HEAD} model {{ {body} }}", DATA)
    assert any(factor.kernel.has(Fold) for factor in model.factors)
    assert not any(factor.kernel.has(Opaque) for factor in model.factors)
    assert_agrees(model, BODIES[body])


def test_entries_that_only_accumulate_are_sums():
    body = "vector[2] lp = [p, 0]'; for (t in 1:T) { lp[2] += a[t] * y[t]; target += lp[2]; }"
    body += "target += log_sum_exp(lp);"
    model = model_of(f"{HEAD} model {{ {body} }}", DATA)
    assert not any(factor.kernel.has(Fold) for factor in model.factors)
    assert_agrees(model, lambda a, p: np.cumsum(a * DATA["y"]).sum() + np.logaddexp(p, a @ DATA["y"]))


def test_an_array_that_is_read_across_iterations_is_no_scratch():
    body = "vector[1] level; for (t in 1:T) { level[1] = t == 1 ? p : level[1] * a[t] + 1; target += -level[1]; }"
    assert_agrees(model_of(f"{HEAD} model {{ {body} }}", DATA), carried_over)


def test_a_branch_that_stays_in_a_formula_reads_inside_its_arrays():
    terms = " + ".join(f"(first[i] > {k} ? y[first[i] - {k}] * a[{k}] : p)^2" for k in range(1, 10))
    body = f"for (i in 1:N) target += sin({terms.replace('first', 'last')} + {terms});"
    (factor,) = (model := model_of(f"{HEAD} model {{ {body} }}", DATA)).factors
    entries = entries_of(factor.kernel, ["y"])
    assert all(
        1 <= position <= T for entry in entries for position in model.rows(factor.plate).integers(*entry.indices)
    )

    def by_hand(a, p):
        squares = [
            np.where(at >= k, DATA["y"][at - k] * a[k - 1], p) ** 2 for k in range(1, 10) for at in (FIRST, LAST)
        ]
        return np.sin(sum(squares)).sum()

    assert_agrees(model, by_hand)
