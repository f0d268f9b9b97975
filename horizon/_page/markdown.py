"""Writes the lines of a walk as Markdown, in GitHub's dialect. assets/page/snapshot/markdown_walk.js makes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from horizon._page.line_redaction import Redact, each_redacted
from horizon._page.lines import Details, Line
from horizon._page.markdown_text import Piece, escaped, fenced, inline, paragraph
from horizon._page.snapshot import why_unread

_CELLS = ("cell", "gridcell", "columnheader", "rowheader")
# A row that holds one of these is a part of the page's layout.
_NOT_IN_CELLS = ("row", "iframe", "code", "generic")
_LONGEST_HEADED_ROW = 1_500
_DEEPEST = 80
_LAID_OUT = re.compile(r"\t|  ")


@dataclass
class _Node:
    role: str
    pieces: list[Piece]
    details: Details
    children: list[_Node] = field(default_factory=list)

    @property
    def words(self) -> str:
        return "".join(piece.words for piece in self.pieces)

    def flattened(self) -> Iterator[_Node]:
        yield self
        for child in self.children:
            yield from child.flattened()


def _pieces(line: Line, masked: str, redact: Redact) -> list[Piece]:
    """A secret is recognised only in plain text, so a text that has one loses its links."""
    given = line.details.get("pieces") or [(line.name, line.details.get("href", ""), False, "marked" in line.details)]
    pieces = [Piece(words, href and redact(href), *look) for words, href, *look in given]
    if masked != line.name:
        pieces = [Piece(masked, "", all(one.is_code for one in pieces), any(one.is_struck for one in pieces))]
    return [pieces[0]._replace(words=f"Image: {masked}")] if line.role == "img" and masked else pieces


def _tree(lines: list[Line], redact: Redact) -> list[_Node]:
    top = _Node("", [], {})
    path = [(-1, top)]
    masked = iter(each_redacted([line.name for line in lines if line.name or not line.role], redact))
    for line in lines:
        while path[-1][0] >= line.depth:
            path.pop()
        pieces = _pieces(line, next(masked), redact) if line.name or not line.role else []
        path[-1][1].children.append(node := _Node(line.role, pieces, line.details))
        if len(path) < _DEEPEST:
            path.append((line.depth, node))
    return top.children


def _in_one_line(nodes: list[_Node], joint: str) -> str:
    parts = []
    for node in (inner for outer in nodes for inner in outer.flattened()):
        # A heading's name repeats its content.
        if not (node.role == "heading" and node.children):
            parts += [part.strip() for part in inline(node.pieces).split("\n")]
    return joint.join(filter(None, parts))


def _is_data(row: _Node) -> bool:
    inside = [node for cell in row.children for node in cell.flattened()]
    if any(cell.role not in _CELLS for cell in row.children) or any(node.role in _NOT_IN_CELLS for node in inside):
        return False
    has_heading = any(node.role == "heading" for node in inside)
    return not has_heading or sum(len(node.words) for node in inside) <= _LONGEST_HEADED_ROW


def _table(rows: list[_Node]) -> Iterator[list[str]]:
    width = max(len(row.children) for row in rows)
    if width < 2 and all(cell.role != "columnheader" for row in rows for cell in row.children):
        yield from _blocks([cell for row in rows for cell in row.children])
        return
    texts = [[_in_one_line([cell], "<br>").replace("|", "\\|") for cell in row.children] for row in rows]
    titles = [cell for cell in rows[0].children if cell.children]
    # Markdown has no table without a header, and a row of values must not pass for one.
    header = texts.pop(0) if titles and all(cell.role == "columnheader" for cell in titles) else []
    table = [header, ["---"] * width, *filter(any, texts)]
    yield [f"| {' | '.join(cells + [''] * (width - len(cells)))} |" for cells in table]


def _list(items: list[_Node]) -> list[str]:
    lines = []
    for item in items:
        marker = f"{item.details['number']}. " if item.details.get("number", -1) >= 0 else "- "
        own: list[str] = []
        for block in _content(item):
            # Only these may follow a paragraph at once.
            own += block if not own or block[0].startswith(("- ", "1. ")) else ["", *block]
        lines += [line and (" " * len(marker) if index else marker) + line for index, line in enumerate(own)]
    return lines


def _running_text(node: _Node) -> list[str]:
    words = node.words.strip("\n").rstrip()
    is_code = all(piece.is_code for piece in node.pieces if piece.words.strip())
    if "\n" in words and (is_code or _LAID_OUT.search(words)) and not any(piece.href for piece in node.pieces):
        return fenced(words)
    return paragraph(node.pieces)


def _content(node: _Node) -> Iterator[list[str]]:
    if own := _running_text(node):
        yield own
    yield from _blocks(node.children)


def _block(node: _Node) -> Iterator[list[str]]:
    if unread := why_unread(node.details):
        yield [unread]
    elif node.role == "heading":
        if title := _in_one_line(node.children, " ") or escaped(node.words):
            yield [f"{'#' * min(max(node.details['level'], 1), 6)} " + re.sub(r"(?<!\S)(?=#+$)", r"\\", title)]
    elif node.role == "code":
        code = "\n".join(inner.words for inner in node.flattened() if inner.pieces).strip("\n")
        yield fenced(code.rstrip(), node.details.get("language", "")) if code.strip() else []
    elif node.role == "quote":
        yield [f"> {line}".rstrip() for line in _spaced(_content(node))]
    elif node.role == "note":
        yield [node.words]
    else:
        yield from _content(node)


def _blocks(nodes: list[_Node]) -> Iterator[list[str]]:
    def kind(node: _Node) -> str:
        return node.role if node.role == "listitem" or (node.role == "row" and _is_data(node)) else ""

    for role, group in groupby(nodes, kind):
        if role == "row":
            yield from _table([*group])
        elif role == "listitem":
            yield from filter(None, [_list([*group])])
        else:
            yield from (block for node in group for block in _block(node) if block)


def _spaced(blocks: Iterator[list[str]]) -> list[str]:
    return [line for block in blocks for line in ("", *block)][1:]


def as_markdown(walked: list[Line], redact: Redact) -> list[Line]:
    return [Line(text, "", text) for text in _spaced(_blocks(_tree(walked, redact)))]
