"""Each value stands in the column in which a person sees it. An arrow points to the cell that spans its place."""

ROWS = """
import { pageLines } from "./snapshot/lines.js";
export const run = () => pageLines().flatMap((line) => line.details.cells?.join("|") ?? []);
"""


def _grid(*rows):
    return f"<div role=grid>{''.join(f'<div role=row>{row}</div>' for row in rows)}</div>"


def _cell(text, attributes=""):
    return f"<span role=cell {attributes}>{text}</span>"


def test_spans(table):
    cases = [
        ("<tr><td>a<td><td>c", ["a||c"]),
        ("<tr><td colspan=2>a<td>c<tr><td>d<td>e<td>f", ["a|←|c", "d|e|f"]),
        ("<tr><td>a<td colspan=2>b<tr><td>d<td>e<td>f", ["a|b", "d|e|f"]),
        ("<tr><td colspan=9>a<td>b<tr><td colspan=9>c<td>d", ["a|b", "c|d"]),
        ("<tr><td rowspan=2>a<td>b<tr><td>d<tr><td>e<td>f", ["a|b", "↑|d", "e|f"]),
        ("<tr><td>a<td rowspan=2>b<tr><td>c", ["a|b", "c|↑"]),
        ("<tr><td rowspan=0>a<td>b<tr><td>c<tr><td>d", ["a|b", "↑|c", "↑|d"]),
        ("<tbody><tr><td rowspan=5>a<td>b<tbody><tr><td>c<td>d", ["a|b", "c|d"]),
        ("<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c<tr><td>d<td>e<td>f", ["a|←|b", "↑|↑|c", "d|e|f"]),
        ("<tr><td hidden rowspan=2>a<td>b<td>c<tr><td>d<td>e", ["b|c", "d|e"]),
        ("<tr><td>a<td style=visibility:hidden>b<td>c", ["a||c"]),
    ]
    table(ROWS, [(f"<table>{rows}</table>", expected) for rows, expected in cases])


def test_aria_places_cells_as_html_does(table):
    full = _cell("a") + _cell("b") + _cell("c")
    cases = [
        (_grid(full, _cell("d") + _cell("f", "aria-colindex=3")), ["a|b|c", "d||f"]),
        (_grid(full, _cell("d", "aria-colspan=2") + _cell("f")), ["a|b|c", "d|←|f"]),
        (_grid(_cell("a", "aria-rowspan=2") + _cell("b"), _cell("d")), ["a|b", "↑|d"]),
    ]
    table(ROWS, cases)
