"""The files that a model names: its data and its includes. What was read is kept, for the certificate."""

from dataclasses import dataclass, field
from pathlib import Path

from ..model.source import InputError
from .data import read_data
from .data.columns import Columns
from .data.files import read_text


@dataclass
class Folder:
    """Names are relative to `path`. With no path, only what is already held can be read."""

    path: Path | None
    tables: dict[str, Columns] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)

    def data(self, name: str) -> Columns:
        if name not in self.tables:
            self.tables[name] = read_data(self._find(name))
        return self.tables[name]

    def text(self, name: str) -> str:
        if name not in self.texts:
            self.texts[name] = read_text(self._find(name))
        return self.texts[name]

    def _find(self, name: str) -> Path:
        if self.path is None:
            raise InputError(f"The file {name} is not at hand.")
        return self.path / name
