"""Redacts secrets in snapshot lines. Redacting the reply is not enough, as it misses a secret that spans lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from horizon._page.lines import Details, Line, make_line

Redact = Callable[[str], str]
_STRUCK = "~~"


def _whole(lines: list[Line]) -> str:
    return "".join([line.details.get("joint", "\n") + line.name for line in lines])


def _marked(plain: str, marked: str, redact: Redact) -> str:
    """Redact text with ~~ marks. If one stands inside a secret, the whole text is shown as struck through."""
    masked, whole = redact(marked), redact(plain)
    return masked if masked.replace(_STRUCK, "") == whole.replace(_STRUCK, "") else f"{_STRUCK}{whole}{_STRUCK}"


def _line(line: Line, redact: Redact) -> Line:
    """A line with a role keeps its name, because its element is later recognised by that."""
    details: Details = {**line.details}
    if "marked" in details:
        details["marked"] = _marked(line.name, details["marked"], redact)
    if "marked_cells" in details:
        pairs = zip(details["cells"], details["marked_cells"], strict=True)
        details["marked_cells"] = [_marked(plain, marked, redact) for plain, marked in pairs]
    return make_line(line.depth, line.role, line.name if line.role else redact(line.name), line.ref, details)


def _mended(run: list[Line], redact: Redact) -> Iterator[Line]:
    """Redact the lines of one running text. Lines that share a secret between them are joined."""
    rest, line = redact(_whole(run)[1:]), run[0]
    for following in run[1:]:
        joint = following.details["joint"]
        if rest.startswith(masked := redact(line.name) + joint):
            yield _line(line, redact)
            rest, line = rest[len(masked) :], following
        else:
            name, words = line.name + joint + following.name, line.words + joint + following.words
            line = make_line(line.depth, "", name, "", {"marked": words} if words != name else {})
    yield _line(line, redact)


def each_redacted(texts: list[str], redact: Redact) -> list[str]:
    """For texts that will not stay on lines in a row. Where a secret spans several, the first takes in the others."""
    whole = redact(plain := "\n".join(texts)) + "\n"
    if whole[:-1] == plain:
        return texts
    done: list[str] = []
    at = 0
    for end in range(1, len(texts) + 1):
        masked = redact("\n".join(texts[len(done) : end]))
        if whole.startswith(masked + "\n", at) or end == len(texts):
            done += [masked, *[""] * (end - len(done) - 1)]
            at += len(masked) + 1
    return done


def _has_marks(line: Line) -> bool:
    return "marked" in line.details or "marked_cells" in line.details


def redacted(lines: list[Line], redact: Redact) -> list[Line]:
    """Running text may come in several lines, and may later be cut anywhere. Marks may stand within any text."""
    whole = _whole([line for line in lines if not line.role])
    marked = [line for line in lines if line.details and _has_marks(line)]
    whole += "".join(f"\n{text}" for line in marked for text in (line.name, *line.details.get("cells", ())))
    if redact(whole) == whole:
        return lines
    runs: list[list[Line]] = []
    for line in lines:
        if runs and "joint" in line.details and not runs[-1][0].role:
            runs[-1].append(line)
        else:
            runs.append([line])
    done: list[Line] = []
    for first, *more in runs:
        if more:
            done += _mended([first._replace(details={**first.details, "joint": "\n"}), *more], redact)
        else:
            done.append(first if first.role and not _has_marks(first) else _line(first, redact))
    return done
