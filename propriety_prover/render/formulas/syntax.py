r"""Reading a TeX formula as a tree.

Text from a user enters a formula only through `quoted`, which writes anything but a plain letter or digit as
`\U{code}`. Each format replaces that with its own safe form of the character.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from . import signs

TOKEN = re.compile(r"\\U\{\w+\}|\\[a-zA-Z]+|\\.|.", re.DOTALL)
QUOTED = re.compile(r"\\U\{(\w+)\}")
ARGUMENTS = (
    dict.fromkeys([*signs.ACCENTS, *signs.ALPHABETS, *signs.WORDS, *signs.SIZES, r"\sqrt"], 1)
    | dict.fromkeys(signs.FRACTIONS, 2)
)  # fmt: skip


def quoted(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 -]", lambda match: rf"\U{{{ord(match[0]):X}}}", text)


def unquoted(tex: str, escape: Callable[[str], str]) -> str:
    return QUOTED.sub(lambda match: escape(chr(int(match[1], 16))), tex)


@dataclass(frozen=True)
class Node:
    """A character or command with its arguments. The head of a group is "{"."""

    head: str
    source: str
    parts: tuple["Node", ...] = ()
    below: "Node | None" = None
    above: "Node | None" = None

    @property
    def words(self) -> str:
        """The text in the argument of a command such as \\mathrm."""
        text = self.parts[0].source.strip().removeprefix("{").removesuffix("}")
        return unquoted(re.sub(r"\\[,; ]|~", " ", text).replace(r"\_", "_"), str)


@lru_cache(maxsize=1024)
def parse(tex: str) -> tuple[Node, ...]:
    return _Parser(tex).until("")


class _Parser:
    def __init__(self, tex: str) -> None:
        self.tokens, self.at = TOKEN.findall(tex), 0

    def peek(self) -> str:
        while self.at < len(self.tokens) and self.tokens[self.at].isspace():
            self.at += 1
        return self.tokens[self.at] if self.at < len(self.tokens) else ""

    def take(self) -> str:
        token = self.peek()
        if not token:
            raise ValueError("the formula ends too soon")
        self.at += 1
        return token

    def until(self, end: str) -> tuple[Node, ...]:
        nodes, start = [], self.at
        while self.peek() != end:
            node = self.scripted()
            nodes.append(replace(node, source=" " * self.tokens[start].isspace() + node.source))
            start = self.at
        self.at += 1
        return tuple(nodes)

    def scripted(self) -> Node:
        start = self.at
        base = Node("{", "") if self.peek() in ("_", "^") else self.atom()
        scripts = {}
        end = self.at
        while self.peek() in ("_", "^"):
            mark = self.take()
            if mark in scripts:
                raise ValueError("a letter has two scripts of one kind")
            scripts[mark] = self.atom()
            end = self.at
        self.at = end
        return Node(base.head, "".join(self.tokens[start:end]), base.parts, scripts.get("_"), scripts.get("^"))

    def atom(self) -> Node:
        head = self.take()
        start = self.at - 1
        if head in "}_^":
            raise ValueError(f"a {head} is out of place")
        parts = self.until("}") if head == "{" else tuple(self.atom() for _ in range(ARGUMENTS.get(head, 0)))
        return Node(head, "".join(self.tokens[start : self.at]), parts)
