"""Runs one script: hands the sandbox's calls to the functions, and notes in the run how it ended."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from horizon._core.runs import Run
from horizon._json import Json
from horizon._scripts.functions import NAMES, Functions
from horizon._scripts.sandbox import COMPUTE_SECONDS, Raised, ScriptError, sandbox
from horizon._steps import long_runs
from horizon._steps.call import Call
from horizon._wire.results import Refusal, compact, well_formed
from horizon.backends.bounded_dict import BoundedDict
from horizon.capture.truncation import shortened

MOST_PRINTED = 1_000_000
_LONGEST_ERROR = 1_000
_KEPT_REFUSALS = 100
# A loop that caught one of these would go on against the person, or repeat what may have happened.
_FINAL = (
    "user_active", "approval_denied", "approval_required", "handoff_pending", "handoff_declined", "action_in_doubt",
    "panel_owned", "panel_not_found",
)  # fmt: skip
_READING = ("snapshot", "find", "read", "changes")
_RAISED = "The script raised `exception`. The steps before that stand."
_OVER_A_LIMIT = f"The script went over a limit: see `exception`. It may compute for {COMPUTE_SECONDS} s between calls."


class _Runner:
    def __init__(self, call: Call, run: Run, tools: Mapping[str, bool], opening: Json) -> None:
        self._call, self._run = call, run
        self._functions = Functions(call, run, tools, opening, self._take_panel)
        self._raised = BoundedDict[str, Refusal](_KEPT_REFUSALS)
        """By the words with which each was raised in the script."""
        self._last_read: object = None

    def _take_panel(self) -> None:
        panel = self._call.panel
        self._run.panel_id, self._run.downloads_told, panel.run = panel.id, panel.downloads.count, self._run
        self._call.app.changed()

    def _print(self, text: str) -> None:
        run = self._run
        run.output += text[: max(0, MOST_PRINTED - run.printed)]
        run.printed += len(text)
        if run.printed > MOST_PRINTED:
            run.stop(Refusal("limit_reached", f"A script may print {MOST_PRINTED} characters. Use save for more."))

    def _note_line(self, line: int | None) -> None:
        if not self._run.failure:
            self._run.line = line

    async def _function(self, name: str, positional: tuple[Any, ...], keywords: Json) -> object:
        if self._run.failure:
            raise self._run.failure
        function = getattr(self._functions, name)
        try:
            positional, keywords = to_jsonable_python([positional, keywords], fallback=str)
            inspect.signature(function).bind(*positional, **keywords)
            value = await function(*positional, **keywords)
        except (TypeError, ValueError) as error:
            raise Raised(TypeError(f"{name}(): {str(error).rpartition('() ')[2]}")) from None
        except Refusal as refusal:
            words = well_formed(f"{refusal.code}: {refusal} {compact(refusal.page) if refusal.page else ''}".strip())
            # A model writes many steps on one line.
            self._raised[words], refusal.fields["function"] = refusal, name
            if refusal.code in _FINAL:
                self._run.failure = refusal
            # `except Exception` lets an interrupt pass.
            raise Raised((KeyboardInterrupt if self._run.failure else RuntimeError)(words)) from None
        self._last_read = value if name in _READING else None
        return value

    def _failure_of(self, error: ScriptError) -> Refusal | None:
        if error.kind == "SystemExit" and error.words in ("", "0"):
            return None
        if refusal := self._raised.get(error.words):
            return refusal
        facts = {"exception": shortened(self._call.redact(str(error)), _LONGEST_ERROR)}
        return Refusal("script_error", _OVER_A_LIMIT if error.is_limit else _RAISED, facts)

    async def run(self, code: str, parameters: Mapping[str, str]) -> None:
        call, run = self._call, self._run
        variables = call.panel.script_variables.get(call.agent) if call.found_panel else None
        if call.found_panel:
            await self._functions.begin()
        run.forgot_variables = True
        async with sandbox(variables) as box:
            try:
                value = await box.run(
                    code, {"parameters": parameters}, NAMES, self._function, self._print, self._note_line
                )
                # As at a prompt, a reading on the last line is shown.
                if isinstance(value, str) and value == self._last_read:
                    self._print(f"{value}\n")
            except ScriptError as error:
                run.failure = run.failure or self._failure_of(error)
            if call.found_panel and (kept := await box.variables()):
                call.panel.script_variables[call.agent], run.forgot_variables = kept, False


def start(
    call: Call, run: Run, code: str, parameters: Mapping[str, str], tools: Mapping[str, bool], opening: Json
) -> None:
    """The run goes on after `call` has answered. Raises Refusal."""
    long_runs.start(call, run, lambda own: _Runner(own, run, tools, opening).run(code, parameters))
