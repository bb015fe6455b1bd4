"""The programs in checkouts of posteriordb and example-models, each with its data, family and expected verdict."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PROPER_PRIORS = "proper priors"


class Program(NamedTuple):
    name: str
    path: Path
    data: Path | None
    family: str
    expected: str | None


def table(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return {row["model"]: row for row in csv.DictReader(lines, delimiter="\t")}


def programs(posteriordb: Path, examples: Path, tables: Path) -> Iterator[Program]:
    families, verdicts = table(tables / "improper_priors.tsv"), table(tables / "stan_verdicts.tsv")
    database = posteriordb / "posterior_database"
    pairs = [json.loads(path.read_text("utf-8")) for path in sorted(database.glob("posteriors/*.json"), reverse=True)]
    zipped = {pair["model_name"]: database / f"data/data/{pair['data_name']}.json.zip" for pair in pairs}
    for root in (posteriordb, examples):
        for path in sorted(root.rglob("*.stan")):
            name = path.relative_to(root).as_posix()
            row = verdicts.get(name, {})
            beside = [path.with_suffix(suffix) for suffix in (".data.json", ".data.R")]
            candidates = [root / row.get("data", "-"), *([zipped.get(path.stem)] if root == posteriordb else beside)]
            data = next((candidate for candidate in candidates if candidate and candidate.is_file()), None)
            yield Program(name, path, data, families.get(name, {}).get("family", PROPER_PRIORS), row.get("verdict"))
