"""The results of `horizon flow run` as JUnit XML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from horizon._cli.flow_replay import FlowReplay
from horizon._cli.terminal import printable
from horizon._wire.results import refusing_os_errors

# What XML 1.0 forbids besides control characters. ElementTree writes it all the same.
_FORBIDDEN = re.compile("[\ud800-\udfff\ufffe\uffff]")


def _spelled(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", printable(text))


def _add(parent: ElementTree.Element, tag: str, facts: dict[str, str], text: str = "") -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {name: _spelled(value) for name, value in facts.items()})
    element.text = _spelled(text)
    return element


def write_junit(runs: Sequence[FlowReplay], path: Path) -> None:
    totals = {
        "name": "horizon flows",
        "tests": str(len(runs)),
        "failures": str(sum(not run.passed for run in runs)),
        "time": f"{sum(run.seconds for run in runs):.3f}",
    }
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", totals)
    for run in runs:
        named = {"classname": "flows", "name": run.name, "file": str(run.path), "time": f"{run.seconds:.3f}"}
        facts = (
            {} if run.passed else {"message": run.failure, "type": "refused" if "error" in run.result else run.reason}
        )
        _add(_add(suite, "testcase", named), "system-out" if run.passed else "failure", facts, "\n".join(run.details()))
    with refusing_os_errors(f"{path} cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
