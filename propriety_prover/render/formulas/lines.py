"""How wide a formula is, in em of Computer Modern, and where to break one that is too wide."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from . import signs
from .syntax import Node, parse

SCRIPT = 0.78
# The cost of a line, of breaking inside one more pair of brackets, and of each em that sticks out.
LINE, DEPTH, EXCESS = 10.0, 7.0, 50.0
INDENT = 1.0


def width(tex: str) -> float:
    return _row_width(parse(tex))


def _row_width(nodes: Sequence[Node], is_script: bool = False) -> float:
    return sum(_width(node, is_script) for node in nodes)


def _width(node: Node, is_script: bool = False) -> float:
    base = _base_width(node, is_script)
    scripts = [SCRIPT * _width(script, True) for script in (node.below, node.above) if script]
    if not scripts:
        return base
    is_stacked = node.head in signs.WITH_LIMITS or (node.head in signs.LARGE and "int" not in node.head)
    return max(base, *scripts) if is_stacked and not is_script else base + max(scripts) + 0.05


def _base_width(node: Node, is_script: bool) -> float:
    head = node.head
    if head in signs.FRACTIONS:
        return max(_width(part, is_script) for part in node.parts) + 0.24
    if head in signs.WORDS:
        return 0.52 * len(node.words) + 0.1
    if head in signs.SIZES:
        return 0.2 + 0.22 * signs.SIZES[head]
    if node.parts or head == "{":
        return _row_width(node.parts, is_script) + 0.9 * (head == r"\sqrt")
    if head in signs.BINARY or head in signs.RELATIONS:
        return 0.78 if is_script else 1.22 if head in signs.BINARY else 1.34
    if head in signs.OPERATORS:
        return 0.5 * len(head) - 0.2
    if head in signs.LARGE:
        return 1.65
    if head in signs.BRACKETS or head in ",.;'":
        return 0.42
    if head.endswith("dots"):
        return 1.35
    return signs.SPACES.get(head, 0.8 if head.lstrip("\\")[:1].isupper() or head in ("m", "w", r"\infty") else 0.56)


def broken(tex: str, room: float) -> list[str]:
    """Lines that fit the room if they can, broken as far outside all brackets as they can be."""
    nodes = parse(tex)
    reach = [0.0, *accumulate(map(_width, nodes))]
    if reach[-1] <= room:
        return [tex]
    best: dict[int, tuple[float, list[int]]] = {0: (0, [0])}
    for end, depth in [*_breaks(nodes), (len(nodes), 0)]:
        options = []
        for start, (cost, starts) in best.items():
            spare = room - (reach[end] - reach[start]) - (INDENT + 1.22 * (nodes[start].head == r"\*") if start else 0)
            raggedness = -EXCESS * spare if spare < 0 else 3 * (spare / room) ** 2
            options.append((cost + LINE + DEPTH * depth + raggedness, [*starts, end]))
        best[end] = min(options)
    cuts = best[len(nodes)][1]
    first, *rest = (_line(nodes[start:end]) for start, end in pairwise(cuts))
    # With something before it, a leading sign is spaced as one between two terms.
    return [first, *("{}" * line.startswith(("+", "-", r"\times")) + line for line in rest)]


def _breaks(nodes: Sequence[Node]) -> list[tuple[int, float]]:
    """The nodes that may begin a line, each with how deep it lies. A product binds tighter than a sum."""
    found, depth = [], 0.0
    for at, node in enumerate(nodes):
        before = _sign(nodes[at - 1]) if at else "("
        if before not in signs.OPENING and before not in signs.RELATIONS and before not in signs.LARGE:
            if node.head in signs.RELATIONS or node.head in (r"\quad", r"\qquad") or before == ",":
                found.append((at, depth * (1.5 if node.head in signs.RELATIONS and node.head != r"\mid" else 1)))
            elif node.head in ("+", "-", r"\*", r"\times"):
                is_coefficient = node.head == r"\*" and [after.head for after in nodes[at + 1 : at + 2]] == [r"\sum"]
                found.append((at, depth + (0.2 if node.head in "+-" else 0.3 + depth + 2 * is_coefficient)))
        tightness = 1 if signs.SIZES.get(node.head, 0) > 2 else 2.5  # large brackets are easy to follow across lines
        depth += tightness * ((_sign(node) in signs.OPENING) - (_sign(node) in signs.CLOSING))
    return found


def _sign(node: Node) -> str:
    return node.parts[0].head if node.head in signs.SIZES else node.head


def _line(nodes: Sequence[Node]) -> str:
    first = {r"\*": r"\times", r"\quad": "", r"\qquad": ""}.get(nodes[0].head, nodes[0].source)
    return f"{first} {''.join(node.source for node in nodes[1:])}".strip()
