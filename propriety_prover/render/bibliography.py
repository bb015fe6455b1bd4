"""The works that proofs cite, from references.bib, where each field has a line of its own."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Work:
    bibtex: str

    def field(self, name: str) -> str:
        found = re.search(rf"^\s*{name}\s*=\s*\{{(.*)\}},?$", self.bibtex, re.MULTILINE)
        return re.sub(r"[{}]", "", found[1]).replace("--", "–") if found else ""

    @property
    def citation(self) -> str:
        surnames = [author.partition(",")[0] for author in self.field("author").split(" and ")]
        authors = " and ".join(surnames) if len(surnames) <= 2 else f"{surnames[0]} et al."
        return f"{authors} ({self.field('year')})"

    @property
    def reference(self) -> str:
        place = ", ".join(filter(None, map(self.field, ("journal", "howpublished", "volume", "pages"))))
        return f"{self.field('author')} ({self.field('year')}). {self.field('title')}. {place}."


@cache
def works() -> dict[str, Work]:
    text = files(__package__).joinpath("references.bib").read_text("utf-8")
    return {entry[1]: Work(entry[0]) for entry in re.finditer(r"^@\w+\{(\w+),.*?^\}", text, re.MULTILINE | re.DOTALL)}
