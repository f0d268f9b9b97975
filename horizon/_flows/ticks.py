"""Parameters that say whether a checkbox or a switch is on."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from horizon._flows.recorded_step import RecordedStep
from horizon._page.locating.reworded_names import words_of
from horizon._wire.results import invalid

_ON = {"true", "yes", "y", "1", "x", "on", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero", "sí"}
_OFF = {"false", "no", "n", "0", "", "off", "falsch", "nein", "faux", "non", "falso"}
_TICKS = re.compile(r"checkbox|switch")


def truth_of(name: str, value: str) -> bool:
    """As a spreadsheet writes it, or a person in one. Raises Refusal."""
    if (word := value.strip().casefold()) not in _ON | _OFF:
        raise invalid(f"The parameter {name} is a tick, so give true or false.")
    return word in _ON


def is_tick(step: RecordedStep) -> bool:
    return bool(step.place and step.action in ("check", "click") and _TICKS.search(step.place["target"]["role"]))


def ticks_named_by(parameters: Mapping[str, str], steps: Sequence[RecordedStep]) -> dict[int, str]:
    """By the `id` of each step whose control a parameter names: by its whole name, or else by some of its words."""
    controls = {id(step): words_of(step.target_name) for step in steps if is_tick(step)}
    found = {id(step): step.tick for step in steps if step.tick}
    truths = {name for name, value in parameters.items() if value.casefold() in ("true", "false", "yes", "no")}
    for name in sorted(truths - {*found.values()}):
        wanted = words_of(name)
        meant = [key for key, words in controls.items() if "".join(words) == "".join(wanted)]
        meant = meant or [key for key, words in controls.items() if {*wanted} <= {*words}]
        if len({" ".join(controls[key]) for key in meant}) > 1:
            raise invalid(f"Several checkboxes have {name} in their names. Name the parameter by the whole label.")
        found |= dict.fromkeys(meant, name)
    return found
