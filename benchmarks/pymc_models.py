"""Models such as users of PyMC and Bambi write: our log density against PyMC's, and our verdict against its label.

    python benchmarks/pymc_models.py [-k PATTERN] [--timeout 10]

The exit status is 1 if a log density differs, or if a model gets the opposite verdict.
"""

import argparse
import re
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pymc as pm
from pymc_gallery import GALLERY

from propriety_prover.api import prove
from propriety_prover.numerics.arithmetic import Unmeasurable
from propriety_prover.readers.pymc import read

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from pymc_reader.comparison import log_densities

TOLERANCE = 1e-6  # PyMC works out some constants in single precision


def density_outcome(model: pm.Model) -> str:
    try:
        ours, theirs = np.transpose(list(log_densities(model, read(model))))
    except Unmeasurable:
        return "opaque"
    return "agrees" if np.ptp(ours - theirs) <= TOLERANCE * max(1, *abs(theirs)) else "DIFFERS"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-k", default="", help="only the models whose names match this pattern")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each verdict")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for name, (expected, build) in GALLERY.items():
        if not re.search(options.k, name):
            continue
        model, start = build(), time.process_time()
        decision = prove(model, timeout=options.timeout).decision
        seconds = time.process_time() - start
        is_wrong = {decision.verdict.removeprefix("almost_surely_"), expected} == {"proper", "improper"}
        outcomes = (
            density_outcome(model),
            "WRONG" if is_wrong else "right" if decision.verdict == expected else "open",
        )
        counts.update(outcomes)
        note = " ".join([*decision.faults, *decision.model.remarks, *decision.obstacles])
        print(*outcomes, name, decision.verdict, f"{seconds:.2f}", note[:200], sep="\t", flush=True)
    print(", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common()))
    return int("WRONG" in counts or "DIFFERS" in counts)


if __name__ == "__main__":
    sys.exit(main())
