"""Verdicts on the programs that brms writes, against model-labelled ones.

    Rscript benchmarks/brms_programs.R FOLDER
    python benchmarks/brms_programs.py FOLDER [-k PATTERN] [--timeout 10]

The exit status is 1 if a program is not read, or gets the opposite verdict. To hold their log densities against Stan's,
give each program and its data to stan_density.py.
"""

import argparse
import csv
import re
import sys
import time
from collections import Counter
from pathlib import Path

from propriety_prover.api import prove
from propriety_prover.model.source import InputError

OPPOSITE = {"proper": "improper", "improper": "proper"}


def outcome(program: Path, expected: str, timeout: float) -> tuple[str, str]:
    try:
        decision = prove(program, program.with_suffix(".json"), timeout=timeout).decision
    except InputError as error:
        return "NOT READ", error.one_line
    if decision.verdict == expected:
        return "right", ""
    is_wrong = decision.verdict.removeprefix("almost_surely_") == OPPOSITE[expected]
    notes = [f"{decision.verdict}.", *decision.faults, *decision.model.remarks, *decision.obstacles]
    return "WRONG" if is_wrong else "open", " ".join(notes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-k", default="", help="only the programs whose names match this pattern")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each program")
    options = parser.parse_args()
    rows = csv.DictReader((options.folder / "verdicts.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    counts: Counter[str] = Counter()
    for row in (row for row in rows if re.search(options.k, row["name"])):
        start = time.process_time()
        found, note = outcome(options.folder / f"{row['name']}.stan", row["verdict"], options.timeout)
        counts[found] += 1
        print(
            found, row["name"], row["verdict"], f"{time.process_time() - start:.2f}", note[:300], sep="\t", flush=True
        )
    print(", ".join(f"{found}: {count}" for found, count in counts.most_common()))
    return int("WRONG" in counts or "NOT READ" in counts)


if __name__ == "__main__":
    sys.exit(main())
