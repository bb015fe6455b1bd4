"""Stan's distributions and functions, line by line as in tests/reference/stan/*.txt, against real Stan.

    python benchmarks/stan_reference.py record CMDSTAN WORK [TABLE]...
    python benchmarks/stan_reference.py compare

`record` compiles each table as one program, in which the data choose the line, and keeps CmdStan's values beside the
table. `compare` holds our kernel against all of them; the tests take only the points that need no new data.
"""

import argparse
import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from cmdstan import Executable, Refusal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from reference.comparison import comparisons, disagreements
from reference.expressions import COUNTS, REJECTED, TABLES, TYPES, WEIGHED, lines_of, points, recorded, statement

PROBABILITY = re.compile(r"\w+_(lp[dm]f|lc?cdf)\([^;]*")


def program(lines: list[str]) -> str:
    data = " ".join(f"int {name};" for name in ("line", *COUNTS))
    parameters = " ".join(f"{stated} {name};" for name, stated in TYPES.items())
    branches = "".join(f"  if (line == {k}) {{ {statement(line)} }}\n" for k, line in enumerate(lines))
    return f"{WEIGHED}data {{ {data} }}\nparameters {{ {parameters} }}\nmodel {{\n{branches}}}\n"


def value(executable: Executable, line: int, point: dict) -> float | str:
    given = executable.path.with_suffix(".json")
    given.write_text(json.dumps({"line": line, **point}, default=np.ndarray.tolist), "utf-8")
    try:
        density = executable.log_prob(given, given)[0]
    except Refusal:
        return REJECTED
    return float(f"{density:.10g}") if math.isfinite(density) else str(density)


def record(table: Path, cmdstan: Path, work: Path) -> None:
    lines = lines_of(table)
    executable = Executable.of(program(lines), work / table.stem, cmdstan)
    values = {line: [value(executable, k, point) for point in points(line)] for k, line in enumerate(lines)}
    rows = (f"{json.dumps(line)}: {json.dumps(row, separators=(',', ':'))}" for line, row in values.items())
    table.with_suffix(".json").write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


def compare() -> None:
    """A log probability is also taken as one part of a mixture. Each group of points that differs is printed."""
    counts: Counter[str] = Counter()
    for line, values in (item for table in TABLES for item in recorded(table).items()):
        for is_mixed in (False, True) if PROBABILITY.fullmatch(line) else (False,):
            for data, ours, theirs in comparisons(line, values, is_mixed):
                if ours is None:
                    counts["opaque"] += len(theirs)
                    continue
                places = disagreements(ours, theirs, is_mixed)
                counts.update(agree=len(theirs) - len(places), differ=len(places))
                for k in places[:1]:
                    print(line, "mixed" if is_mixed else "alone", data, f"{ours[k]:.6g} for {theirs[k]:.6g}", sep="\t")
    print(", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("compare")
    recording = commands.add_parser("record")
    recording.add_argument("cmdstan", type=Path)
    recording.add_argument("work", type=Path)
    recording.add_argument("tables", type=Path, nargs="*", default=TABLES)
    options = parser.parse_args()
    if options.command == "compare":
        compare()
        return
    options.work.mkdir(parents=True, exist_ok=True)
    for table in options.tables:
        record(table, options.cmdstan.resolve(), options.work.resolve())


if __name__ == "__main__":
    main()
