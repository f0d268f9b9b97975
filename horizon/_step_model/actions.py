"""Every action, declared once. The schema, the policy, flows and the window all read this table.

The function that performs each is in `horizon/_steps/actions`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

Kind = Literal["presses", "types", "chooses", "looks", "moves", "answers"]
"""What `types` or `chooses` is read back from its target. What `looks` may rightly change nothing."""


class Action(NamedTuple):
    kind: Kind
    verb: str
    """For the window: its plain form, then as it runs, then when it is done."""
    target: Literal["needed", "optional", "none"] = "needed"
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    """The fields of `Step` that it must have, and the others that it may have."""
    roles: str = ""
    """A regular expression for the roles that it is meant for. They win over other elements of the same name."""
    is_input: bool = True
    """If not, a tool does the same, and the policy treats it as that tool: `allowed_actions` does not list it."""


_FIELDS = "^(?:textbox|searchbox|combobox|spinbutton|slider)$"
_DELTAS = ("delta_x", "delta_y")

ACTIONS = {
    "click": Action("presses", "click|Clicking|Clicked", takes=("button", "count", "modifiers", "retry")),
    "fill": Action("types", "fill|Filling|Filled", "optional", ("value",), ("submit",), _FIELDS),
    "type": Action("types", "type in|Typing in|Typed in", "optional", ("value",), ("submit", "clear"), _FIELDS),
    "select": Action(
        "chooses", "choose from|Choosing from|Chose from", takes=("value", "values"), roles="^(?:combo|list)box$"
    ),
    "check": Action("chooses", "set|Setting|Set", takes=("checked",), roles="checkbox|radio|switch"),
    "press": Action("presses", "press|Pressing|Pressed", "optional", needs=("key",)),
    "hover": Action("looks", "point at|Pointing at|Pointed at"),
    "drag": Action("presses", "drag|Dragging|Dragged", takes=("to_ref", "to_x", "to_y", *_DELTAS, "hold_millis")),
    "scroll": Action("looks", "scroll|Scrolling|Scrolled", "optional", takes=_DELTAS),
    "set_files": Action("chooses", "give files to|Giving files to|Gave files to", needs=("files",), roles="button"),
    "back": Action("moves", "go back|Going back|Went back", "none"),
    "forward": Action("moves", "go forward|Going forward|Went forward", "none"),
    "reload": Action("moves", "reload|Reloading|Reloaded", "none"),
    "navigate": Action("moves", "open|Opening|Opened", "none", needs=("url",), is_input=False),
    "wait": Action(
        "looks", "wait for the page|Waiting for the page|Waited for the page", "none", needs=("text",), is_input=False
    ),
    "dialog": Action(
        "answers",
        "answer a dialog|Answering a dialog|Answered a dialog",
        "none",
        ("accept",),
        ("text",),
        is_input=False,
    ),
}
INPUT_ACTIONS = tuple(name for name, action in ACTIONS.items() if action.is_input)

if TYPE_CHECKING:
    ActionName = str
    InputActionName = str
else:
    ActionName = Literal[tuple(ACTIONS)]
    InputActionName = Literal[INPUT_ACTIONS]


def kind_of(action: str) -> Kind | None:
    """None for a flow's step that is no action, such as `resize`."""
    return ACTIONS[action].kind if action in ACTIONS else None
