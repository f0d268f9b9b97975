"""Makes a flow of some steps as the person has edited them, and says what became of each. It blocks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from horizon._flows import omissions, placeholders
from horizon._flows.addresses import path_of
from horizon._flows.builder import SHORTEST_TELLING, make_flow
from horizon._flows.credentials import credentials_in
from horizon._flows.dropping import without_dropped
from horizon._flows.flow_secrets import FlowSecrets
from horizon._flows.model import MOST_STEPS, Flow, FlowStep
from horizon._flows.page_text import MOST_FACTS
from horizon._flows.recorded_step import RecordedStep, worth_replaying
from horizon._flows.step_words import SECRET, Parameter, Wording, offer_for
from horizon._wire.results import Refusal
from horizon.backends.origins import is_local_site
from horizon.capture.known_secrets import passwords
from horizon.capture.masking import MASK

Fate = Literal["kept", "refused", "unproven", "doubtful", "dropped", "left_out", "missing"]
"""`missing` is left out too, but may have changed the page. A `doubtful` step may not find the page that it needs."""

_NO_STEPS = "There is no step that a flow could hold."
_TOO_MANY = f"A flow holds at most {MOST_STEPS:,} steps. Choose fewer in the activity."


class ReviewedStep(NamedTuple):
    key: int
    words: str
    fate: Fate
    note: str = ""
    number: int = 0
    """In the file. 0 if it has no step of its own there."""
    parameters: tuple[str, ...] = ()
    """Those that it enters, or finds its target by."""
    offer: Parameter | None = None
    """The parameter that was made of it, or else the one that could be."""
    has_parameter: bool = False


class Review(NamedTuple):
    steps: list[ReviewedStep]
    flow: Flow | None
    problem: str = ""
    """Why there is no flow."""


class Edits(NamedTuple):
    """Each by a step's key."""

    dropped: frozenset[int] = frozenset()
    parameters: Mapping[int, Parameter] = {}


def _replacer(values: set[str]) -> Callable[[str], str]:
    known = passwords(tuple(one for one in values if len(one) >= SHORTEST_TELLING))
    return lambda text: known.replace(text).replace("[password]", MASK)


class _Hider:
    """It knows the dropped steps' secrets too, which the builder never sees but the page may repeat."""

    def __init__(self, steps: list[RecordedStep], secrets: FlowSecrets) -> None:
        self.passwords, self.mask = secrets.passwords, secrets.mask
        self.credentials = {found.value for _, found in credentials_in(steps, self.passwords, secrets.mask)}
        self._without_any = _replacer(self.credentials | self.passwords)

    def for_person(self, text: str) -> str:
        return SECRET if text in self.credentials else self.mask(self._without_any(text)).replace(MASK, SECRET)


def _texts_of(proof: RecordedStep) -> list[str]:
    return [one.casefold() for one in (*proof.pointed_at, *proof.waited_for)]


def _is_new(proof: RecordedStep, step: RecordedStep) -> bool:
    """Whether the step brought the text, or it came between the two."""
    came = (fact.text.casefold() for fact in (*step.change.added, *step.change.repeated, *proof.change.added))
    is_met = any(text in new or (len(new) > 2 and new in text) for new in came for text in _texts_of(proof))
    return is_met or len(step.change.added) >= MOST_FACTS


def _outlasts_the_drop(proof: RecordedStep, step: RecordedStep) -> bool:
    sure = " ".join([*(fact.text for fact in step.change.added), *step.pointed_at]).casefold()
    return not step.follows_a_drop or all(text in sure for text in _texts_of(proof))


def _used_by(made: FlowStep) -> tuple[str, ...]:
    return tuple(sorted(placeholders.names_in(str({**made.written(), "expect": "", "near": ""}))))


class _Judge:
    """Goes through the steps in order, and says of each what the person should know."""

    def __init__(
        self,
        recording: Sequence[RecordedStep],
        steps: list[RecordedStep],
        flow: Flow | None,
        wording: Wording,
        unfinished: int,
    ) -> None:
        """`steps` are those of the `recording`, as they are after the drops."""
        saved = worth_replaying([one for one in steps if not one.omission])
        made = flow.step if flow else ()
        self.made = {one.key: (number, its) for number, (one, its) in enumerate(zip(saved, made, strict=False), 1)}
        self._flow, self._wording, self._unfinished = flow, wording, unfinished
        self._last: RecordedStep | None = None
        self._dropped: list[RecordedStep] = []
        """Since the last step that stays."""
        self._doubted: dict[int, str] = {}
        """What is wrong with a proof."""
        self._proven: set[int] = set()
        recorded, acted = {one.key: one for one in recording}, None
        for step in (one for one in steps if not one.omission):
            if step.action not in ("expect", "output"):
                acted = step
            elif step.action == "expect" and acted:
                self._weigh(step, acted, recorded[acted.key])

    def _weigh(self, proof: RecordedStep, step: RecordedStep, as_recorded: RecordedStep) -> None:
        is_kept = _outlasts_the_drop(proof, step)
        if proof.is_proof and not (_is_new(proof, as_recorded) or (step.follows_a_drop and is_kept)):
            self._doubted[proof.key] = "The page showed this before the step too, so it proves nothing."
            return
        self._proven.add(step.key)
        if not is_kept:
            self._doubted[proof.key] = "Without the dropped step, the page may word this otherwise."

    def _doubt(self, step: RecordedStep) -> str:
        if step.action == "navigate":
            is_passing = is_local_site(step.arguments.get("url", ""))
            return "This address ends with Horizon, so a later replay cannot open it." * is_passing
        moved = [one for one in self._dropped if one.ended_at and step.ended_at]
        at = step.began_at or (step.setting.url if step.setting else "")
        if moved and self._last and path_of(self._last.ended_at, "") != path_of(at, ""):
            return "It needs the page that a dropped step led to."
        brought = (fact.text for one in moved for fact in one.change.added if not one.change.is_new_page)
        return "Its target came with a dropped step." * bool(step.target_name and step.target_name in brought)

    def _lacks_proof(self, step: RecordedStep, made: FlowStep) -> bool:
        expect = made.expect
        has_lines = (
            expect.shows or expect.hides or expect.changes or step.waited_for or step.expected or step.pointed_at
        )
        is_judged = step.submits and step.key != self._unfinished
        return is_judged and not (has_lines or expect.has_events or step.key in self._proven)

    def _of_kept(self, step: RecordedStep, made: FlowStep) -> tuple[Fate, str]:
        if step.met_an_outage:
            return "refused", "The server failed it, so it expects nothing."
        if step.judged and step.was_rejected:
            said = [*step.judged.page.get("invalid_fields", ()), *step.judged.page.get("error_messages", ())]
            words = f": {self._wording.quoted(said[0])}" if said else ""
            return "refused", f"The page refused it{words}. A replay expects the same."
        if self._lacks_proof(step, made):
            return "unproven", "No proof: it expects nothing that tells success from a refusal."
        if self._flow and (asked := [name for name in _used_by(made) if name in self._flow.required]):
            return "kept", f"The value is not saved. Each run needs ‹{asked[0]}›."
        is_shown = step.key != self._unfinished and step.action != "expect"
        return "kept", self._wording.of_expectation(made.expect) if is_shown else ""

    def fate_of(self, step: RecordedStep) -> tuple[Fate, str]:
        if step.omission is omissions.DROPPED:
            self._dropped.append(step)
            return "dropped", "Dropped"
        if step.omission:
            return "missing" if step.omission.is_gap else "left_out", f"Left out. {step.omission.why}"
        doubt = self._doubted.get(step.key) or self._doubt(step)
        if step.ended_at:
            self._last, self._dropped = step, []
        if doubt:
            return "doubtful", doubt
        if step.key in self.made:
            return self._of_kept(step, self.made[step.key][1])
        return "kept", "Proves the step before" * step.is_proof


def _flow_of(steps: list[RecordedStep], edits: Edits, hider: _Hider, project: Path | None) -> tuple[Flow | None, str]:
    kept = [one for one in steps if not one.omission]
    if not 0 < len(kept) <= MOST_STEPS:
        return None, _TOO_MANY if kept else _NO_STEPS
    chosen = {one.key: edits.parameters[one.key] for one in kept if one.key in edits.parameters}
    kept = [replace(one, tick=its.name if (its := chosen.get(one.key)) and its.is_tick else "") for one in kept]
    values = {one.name: one.value for one in chosen.values()}
    try:
        return make_flow(kept, values, hider.passwords, hider.mask, project, hider.credentials), ""
    except Refusal as refusal:
        return None, str(refusal)


def review(
    steps: Sequence[RecordedStep], edits: Edits, secrets: FlowSecrets, project: Path | None = None, unfinished: int = 0
) -> Review:
    """`unfinished` is the key of a step whose effect has not been looked at yet."""
    for step in steps:
        step.compare()
    # These are copies, as the loop may amend the person's steps. One with no verdict yet is not taken for dead.
    steps = [replace(one, is_persons=one.is_persons and bool(one.key != unfinished or one.judged)) for one in steps]
    hider = _Hider([one for one in steps if not one.omission], secrets)
    marked = without_dropped([one for one in steps if not one.was_idle], edits.dropped)
    flow, problem = _flow_of(marked, edits, hider, project)
    wording = Wording(hider.for_person)
    judge, reviewed = _Judge(steps, marked, flow, wording, unfinished), []
    for step in marked:
        number, made = judge.made.get(step.key, (0, None))
        offer = None if step.omission else edits.parameters.get(step.key) or offer_for(step)
        if offer and hider.for_person(offer.value) != offer.value:
            offer = None
        used = tuple(name for name in _used_by(made) if name not in flow.required) if made and flow else ()
        has_parameter = bool(offer) and step.key in edits.parameters
        reviewed.append(
            ReviewedStep(step.key, wording.of_step(step), *judge.fate_of(step), number, used, offer, has_parameter)
        )
    return Review(reviewed, flow, problem)
