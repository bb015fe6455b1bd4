"""Real Stan, built for a few evaluations of the log density, so that compiling is as cheap as can be."""

import csv
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


class Refusal(Exception):
    """What Stan said as it refused a program, its data or a point."""


def _run(*command: object) -> None:
    # A conda environment puts -O2 in these flags, where it would override O=0.
    environment = {name: value for name, value in os.environ.items() if name not in ("CXXFLAGS", "CPPFLAGS")}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", env=environment)
    if done.returncode:
        raise Refusal(" ".join(done.stderr.split())[-300:])


def _rows(path: Path) -> list[dict[str, float]]:
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(lines)]


@dataclass(frozen=True)
class Executable:
    path: Path

    @staticmethod
    def of(text: str, path: Path, cmdstan: Path, includes: Path = Path()) -> "Executable":
        """It is compiled only if the text is not the one that was last compiled to this path."""
        source = path.with_suffix(".stan")
        if not (path.exists() and source.read_text("utf-8") == text):
            path.unlink(missing_ok=True)
            source.write_text(text, "utf-8")
            _run(cmdstan / "bin/stanc", f"--include-paths={includes}", f"--o={os.devnull}", source)  # to fail early
            _run(
                "make", "-C", cmdstan, "O=0", "PRECOMPILED_HEADERS=true", f"STANCFLAGS=--include-paths={includes}", path
            )
        return Executable(path)

    def _method(self, name: str, *options: str, data: Path) -> Path:
        output = self.path.with_suffix(f".{name}.csv")
        _run(self.path, name, *options, "data", f"file={data}", "output", "sig_figs=18", f"file={output}")
        return output

    def log_prob(self, data: Path, point: Path, jacobian: bool = False) -> list[float]:
        """The log density and then its gradient. The point is a file of JSON or one of Stan's draws."""
        output = self._method("log_prob", f"constrained_params={point}", f"jacobian={jacobian:d}", data=data)
        return list(_rows(output)[0].values())

    def draw(self, data: Path, seed: int) -> Path:
        """A file with Stan's own random initial values."""
        options = ("num_samples=1", "num_warmup=0", "algorithm=fixed_param", "random", f"seed={seed}", "init=0.7")
        return self._method("sample", *options, data=data)

    def random_point(self, data: Path, seed: int) -> tuple[dict[str, float], float]:
        """By the names of Stan's columns, with the log density there."""
        draw = self.draw(data, seed)
        return _rows(draw)[0], self.log_prob(data, draw)[0]
