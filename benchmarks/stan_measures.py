"""That real Stan's flat measure on each constrained type is Lebesgue's on the entries that we take as free.

    python benchmarks/stan_measures.py CMDSTAN WORK

The gradients of the free entries make a square matrix. Stan's log Jacobian must differ from its log determinant by a
constant. The exit status is 1 if it does not.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from cmdstan import Executable

BELOW = ("2, 1", "3, 1", "3, 2")
FREE_ENTRIES = {
    "simplex[3]": ("1", "2"),
    "ordered[2]": ("1", "2"),
    "positive_ordered[2]": ("1", "2"),
    "vector<lower=p0[1], upper=2>[1]": ("1",),
    "vector<offset=p0[1], multiplier=p0[2]>[1]": ("1",),
    "sum_to_zero_vector[3]": ("1", "2"),
    "sum_to_zero_matrix[3, 2]": ("1, 1", "2, 1"),
    "row_stochastic_matrix[2, 3]": ("1, 1", "1, 2", "2, 1", "2, 2"),
    "column_stochastic_matrix[3, 1]": ("1, 1", "2, 1"),
    "corr_matrix[3]": BELOW,
    "cholesky_factor_corr[3]": BELOW,
    "cov_matrix[3]": (*BELOW, "1, 1", "2, 2", "3, 3"),
    "cholesky_factor_cov[3, 2]": (*BELOW, "1, 1", "2, 2"),
}
ENTRIES = [f"p{k}[{place}]" for k, places in enumerate(FREE_ENTRIES.values()) for place in places]
PROGRAM = f"""data {{ int entry; }}
parameters {{ {" ".join(f"{stated} p{k};" for k, stated in enumerate(FREE_ENTRIES))} }}
model {{ if (entry > 0) target += {{{", ".join(ENTRIES)}}}[entry]; }}
"""


def log_ratio(executable: Executable, seed: int) -> float:
    data = executable.path.with_suffix(".json")

    def choosing(entry: int) -> Path:
        data.write_text(json.dumps({"entry": entry}), "utf-8")
        return data

    point = executable.draw(choosing(0), seed)
    gradients = [executable.log_prob(choosing(k + 1), point)[1:] for k in range(len(ENTRIES))]
    return executable.log_prob(choosing(0), point, jacobian=True)[0] - np.linalg.slogdet(gradients).logabsdet


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cmdstan", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    executable = Executable.of(PROGRAM, options.work.resolve() / "measures", options.cmdstan.resolve())
    spread = np.ptp([log_ratio(executable, seed) for seed in range(1, 5)])
    print(f"Over {len(FREE_ENTRIES)} types, the log ratio of the two measures varies by {spread:.1e}")
    return int(not spread < 1e-8)


if __name__ == "__main__":
    sys.exit(main())
