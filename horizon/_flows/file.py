"""Reads and writes a flow's TOML. Everything here blocks."""

from __future__ import annotations

import re
import stat
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from horizon._arguments import explain
from horizon._flows import addresses, placeholders
from horizon._flows.model import VERSION, Flow, FlowStep
from horizon._flows.ticks import truth_of
from horizon._json import Json
from horizon._wire.atomic_write import replace_file
from horizon._wire.results import Refusal, invalid, refusing_os_errors, well_formed
from horizon._wire.toml_text import parse_toml

_LARGEST_FILE = 16 * 1024 * 1024
_MODE = 0o644
_ORDER_MARK = "\ufeff"
_STEP = re.compile(r"\s*\[\[\s*step\s*\]\]")


class StepFault(Exception):
    """A step is invalid. If one key is at fault, the message begins with it, so that its line can be found."""


def _line_of(text: str, number: int | None, key: str) -> int:
    """The line of a key, in the step with this index or else above the steps. If it is not there, their first line."""
    lines = text.split("\n")
    bounds = [*(index for index, line in enumerate(lines) if _STEP.match(line)), len(lines)]
    start, end = 0, bounds[0]
    if number is not None and number + 1 < len(bounds):
        start, end = bounds[number], bounds[number + 1]
    wanted = re.compile(rf"(?:^|[\s.{{,])\"?{re.escape(key)}\"?\s*[=.]")
    return 1 + next((index for index in range(start, end) if key and wanted.search(lines[index])), start)


def _fault(path: Path, text: str, number: int | None, key: str, words: str) -> Refusal:
    step = "" if number is None else f"step {number + 1}: "
    return invalid(f"{path}, line {_line_of(text, number, key)}: {step}{words}")


def _text_of(path: Path) -> str:
    return _as_stored(path).removeprefix(_ORDER_MARK).replace("\r\n", "\n")


def _as_stored(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise invalid(f"{path} is over 16 MiB, which no flow needs. Is it the right file?")
        return path.read_bytes().decode()
    except OSError as error:
        raise invalid(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise invalid(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def load(path: Path, check: Callable[[FlowStep], None]) -> Flow:
    """`check` raises StepFault for arguments that do not fit the step's tool. Raises Refusal."""
    text = _text_of(path)
    try:
        written = parse_toml(text)
    except ValueError as error:
        raise invalid(f"{path} is not valid TOML: {error}.") from None
    if isinstance(written.get("version"), int) and written["version"] > VERSION:
        raise _fault(path, text, None, "version", "This flow is from a newer Horizon. Upgrade.")
    try:
        flow = Flow.model_validate({"version": 1, **written})
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        number = place[1] if len(place) > 1 and place[0] == "step" and isinstance(place[1], int) else None
        words = re.sub(r"\bstep\.\d+[.:] ?", "", explain(error, Flow))
        key = next((one for one in reversed(place) if isinstance(one, str)), "")
        raise _fault(path, text, number, key, words) from None
    for number, step in enumerate(flow.step):
        try:
            if unknown := step.parameters() - {*flow.parameters, *flow.required}:
                raise StepFault(
                    f"${{{min(unknown)}}} is in neither parameters nor required. Write $${{ for a plain ${{."
                )
            check(step)
        except StepFault as fault:
            raise _fault(path, text, number, re.split(r"[.:\s]", str(fault))[0], str(fault)) from None
    return _with_decoded_defaults(flow) if flow.version == 1 else flow


def _with_decoded_defaults(flow: Flow) -> Flow:
    """Version 1 did not encode values for addresses, so it stored encoded defaults for parameters used only there."""
    typed = {name for step in flow.step for name in placeholders.names_in(str({**(step.model_extra or {}), "url": ""}))}
    defaults = dict(flow.parameters)
    for url in (step.arguments.get("url", "") for step in flow.step):
        for name in placeholders.names_in(url) & defaults.keys() - typed:
            defaults[name] = addresses.decoded(flow.parameters[name], url.partition(f"${{{name}}}")[0])
    return flow.model_copy(update={"parameters": defaults})


def values_for(flow: Flow, given: Mapping[str, str]) -> dict[str, str]:
    names = [*flow.parameters, *flow.required]
    if unknown := sorted(given.keys() - names):
        raise invalid(f"The flow has no parameter {unknown[0]}. It has {', '.join(names) or 'none'}.")
    if missing := [name for name in flow.required if name not in given]:
        raise Refusal("invalid_input", f"The flow needs a value for {' and '.join(missing)}.", required=missing)
    values = {**flow.parameters, **given}
    for name in flow.ticks:
        truth_of(name, values[name])
    return values


def parsed(pairs: Sequence[str]) -> dict[str, str]:
    if not all(re.match(r"[A-Za-z_]\w*=", pair) for pair in pairs):
        raise invalid("Write each parameter as name=value, with letters, digits and _ in its name.")
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


def _lines(table: Json, prefix: str = "") -> str:
    """An inner table has dotted keys, so that a step is one block in a diff."""
    import tomlkit  # Slow to import.

    def line(key: str, value: Any) -> str:
        if isinstance(value, dict):
            return _lines(value, f"{prefix}{key}.")
        return f"{prefix}{key} = {tomlkit.item(list(value) if isinstance(value, tuple) else value).as_string()}\n"

    return "".join(line(key, value) for key, value in table.items())


def _write(path: Path, text: str) -> None:
    path = path.resolve()
    with refusing_os_errors(f"{path} cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, well_formed(text).encode(), stat.S_IMODE(path.stat().st_mode) if path.exists() else _MODE)


def save(path: Path, flow: Flow) -> None:
    """Refuses to replace a file, unless that is empty or a flow."""
    is_flow = path.is_file() and any(map(_STEP.match, _text_of(path).split("\n")))
    if path.exists() and path.stat().st_size and not is_flow:
        raise invalid(f"{path} exists, and is no flow. Choose another name.")
    head = {"version": flow.version, **flow.model_dump(include={"base_url", "required"}, exclude_defaults=True)}
    tables = [f"[parameters]\n{_lines(flow.parameters)}"] if flow.parameters else []
    _write(path, "\n".join([_lines(head), *tables, *(f"[[step]]\n{_lines(step.written())}" for step in flow.step)]))


def rename(path: Path, names: Mapping[tuple[int, str], str]) -> None:
    """Gives targets new names, and keeps the file's comments, layout and line ends.

    Each key is a step's index, with "to" for a drag's goal or "" for the step's own target.
    """
    import tomlkit

    stored = _as_stored(path)
    mark = _ORDER_MARK if stored.startswith(_ORDER_MARK) else ""
    document: Any = tomlkit.parse(stored.removeprefix(mark))
    for (index, side), name in names.items():
        step = document["step"][index]
        (step[side] if side else step)["name"] = name
    _write(path, mark + document.as_string())
