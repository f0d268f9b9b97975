"""Makes a flow of the steps that were taken."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from horizon._flows import addresses, placeholders
from horizon._flows.addresses import path_of
from horizon._flows.credentials import credentials_in, without_credentials
from horizon._flows.expectations import ExpectationWriter
from horizon._flows.model import Expectation, Flow, FlowStep
from horizon._flows.page_comparison import is_expected
from horizon._flows.recorded_step import ENTERED, RecordedStep, worth_replaying
from horizon._flows.target_builder import NO_EDITS, Edits, output_of, row_of, target_of
from horizon._flows.ticks import ticks_named_by
from horizon._guard.urls import checked_url
from horizon._json import Json, if_set
from horizon._page.message_words import tells_outcome
from horizon._page.rejection import unanswered_among, work_among, writes_among
from horizon._step_model import patterns
from horizon._step_model.actions import kind_of
from horizon._wire.results import invalid
from horizon.backends.origins import is_local_site, origin_of
from horizon.capture.masking import MASK
from horizon.capture.request import Request
from horizon.capture.secret_spellings import each_text
from horizon.capture.truncation import cut

_USUAL_MILLIS = 5_000
_LONGEST_MESSAGE = 300
_MOST_FAILURES = 5
# A shorter secret, such as a card's security code, may turn up elsewhere by chance.
SHORTEST_TELLING = 6


def _base_of(steps: Sequence[RecordedStep]) -> str:
    """The folder that holds every address of the first site."""
    urls = [url for one in steps for url in (one.arguments.get("url", ""), one.ended_at) if origin_of(url)]
    urls = [url for url in urls if not is_local_site(url)]
    own = [path_of(url, "") for url in urls if origin_of(url) == origin_of(urls[0])]
    folders = zip(*(checked_url(url).split("/")[:-1] for url in own), strict=False)
    return "".join(f"{names[0]}/" for names in itertools.takewhile(lambda names: len(set(names)) == 1, folders))


def _named_by(taken: RecordedStep) -> list[str]:
    target = taken.place["target"] if taken.place else {"name": ""}
    return [target["name"], *target.get("row", ()), *target.get("row_controls", ())]


def _chosen(taken: RecordedStep) -> list[str]:
    return [*taken.entered, *_named_by(taken)]


def _holds(text: str, value: str) -> bool:
    return placeholders.templated(text, {"it": value}) != placeholders.templated(text, {})


def _edits_from_each(steps: Sequence[RecordedStep], parameters: Mapping[str, str]) -> dict[int, Edits]:
    """By each step's `id`: what it and the later steps edit. Text that is typed into a search box edits nothing."""
    edits, found = NO_EDITS, {}
    for taken in reversed(steps):
        role = taken.place["target"]["role"] if taken.place else ""
        if kind_of(taken.action) in ("types", "chooses") and role != "searchbox":
            entered = {name for name, value in parameters.items() if value in taken.entered}
            old = {fact.text.partition(" = ")[2] for fact in taken.change.removed if fact.kind == "state"}
            edits = Edits(edits.parameters | entered, edits.old_values | (old - {""}))
        found[id(taken)] = edits
    # What was entered after a parameter had found the record stays an edit for the steps that follow.
    for at, taken in enumerate(steps):
        target = taken.place["target"] if taken.place else {}
        is_record = target.get("row_kind") == "row" or target.get("role") == "link"
        if is_record and any(_holds(text, value) for text in _named_by(taken) for value in parameters.values()):
            return found | {id(later): found[id(taken)] for later in steps[at:]}
    return found


def _within_project(steps: list[RecordedStep], project: Path | None) -> Callable[[str], str]:
    """Makes the path of a file that a step gave relative, and leaves any other text."""
    files = {one for taken in steps for one in taken.arguments.get("files", ())}

    def relative(text: str) -> str:
        if text not in files or project is None:
            return text
        return (path.relative_to(project) if (path := Path(text)).is_relative_to(project) else path).as_posix()

    return relative


def _chooses_by_a_parameter(step: FlowStep) -> bool:
    is_radio = step.role == "radio"
    chooses = kind_of(step.action) == "chooses" or (step.action == "click" and is_radio)
    return chooses and bool(placeholders.names_in(step.name if is_radio else str(step.arguments)))


def _as_choice(step: FlowStep, tick: str | None) -> FlowStep:
    """A choice is read back from its control. What else the page then shows goes with the recorded value."""
    if tick:
        return FlowStep.model_validate({**step.written(), "action": "check", "checked": f"${{{tick}}}", "expect": {}})
    expect, step.action = step.expect, "check" if step.action == "click" else step.action
    lines = {"shows_data": [*expect.shows_data, *expect.shows], "hides_data": [*expect.hides_data, *expect.hides]}
    step.expect = expect.model_copy(update={**lines, "shows": [], "hides": [], "changes": []})
    return step


class _Maker:
    def __init__(self, steps: list[RecordedStep], parameters: Mapping[str, str], mask: Callable[[str], str]) -> None:
        self.base_url = _base_of(steps)
        self._ticks = ticks_named_by(parameters, steps)
        self.ticks = {name: parameters[name] for name in self._ticks.values()}
        """The parameters that are no text to be found anywhere."""
        parameters = {name: value for name, value in parameters.items() if name not in self.ticks}
        self.defaults = dict(parameters)
        self._edits = _edits_from_each(steps, parameters)
        self._outputs = [taken.output["text"] for taken in steps if taken.output]
        self.unsaid: list[str] = []
        """The secrets of steps that are not in the flow."""
        self._file_names: list[str] = []
        """Those of the files that are parameters. A page shows a file's name, and not its path."""
        self.secrets: dict[str, str] = {}
        """The parameters that have no default."""
        self.used: dict[str, str] = {}
        """The other parameters. Each is added at the first step that uses its value."""
        self._mask = mask
        self._typed: list[str] = []
        self._secrets_of: dict[int, dict[str, str]] = {}
        chosen = [one for taken in steps for one in _chosen(taken)]
        self._only_in_addresses = {
            name for name, value in parameters.items() if not any(_holds(one, value) for one in chosen)
        }
        # A value may have been copied from the address bar.
        for name, taken in itertools.product(self._only_in_addresses, steps):
            before, found, _ = taken.arguments.get("url", "").partition(parameters[name] or " ")
            self.defaults[name] = addresses.decoded(found, before) if found else self.defaults[name]

    def require(self, taken: RecordedStep, value: str, name: str) -> None:
        known = {**self.defaults, **self.secrets}
        free = (one for one in (name, *(f"{name}_{number}" for number in range(2, 9999))) if one not in known)
        name = next((its for its, other in known.items() if other == value), None) or next(free)
        self.defaults.pop(name, None)
        self.secrets[name] = self._secrets_of.setdefault(id(taken), {})[name] = value

    @property
    def _telling_secrets(self) -> dict[str, str]:
        return {name: value for name, value in self.secrets.items() if len(value) >= SHORTEST_TELLING}

    def _note_entered(self, taken: RecordedStep) -> None:
        self._typed += [one for one in taken.entered if not self._secrets_of.get(id(taken))]
        url = addresses.templated(taken.arguments.get("url", ""), self.defaults, self._only_in_addresses)
        for name, value in self.defaults.items():
            if name in placeholders.names_in(url) or any(_holds(one, value) for one in _chosen(taken)):
                self.used[name] = value
        given = taken.arguments.get("files", ())
        self._file_names += [Path(one).name for one in given if one in self.used.values() and Path(one).name != one]

    def _pattern(self, text: str) -> str:
        """A pattern for a text of the page, with parameters for their values and `*` for any credential."""
        for unknown in (*self._telling_secrets.values(), *self.unsaid, *self._file_names):
            text = text.replace(unknown, MASK)
        parts = without_credentials(text).split(MASK)
        pattern = "*".join(placeholders.templated(part, self.used, as_pattern=True) for part in parts)
        return self._mask(pattern).replace(MASK, "*").replace("[password]", "*")

    def _arguments(self, taken: RecordedStep) -> Json:
        arguments, base_url = dict(taken.arguments), self.base_url
        secrets = self._telling_secrets | self._secrets_of.get(id(taken), {})

        def written(key: str) -> Callable[[str], str]:
            values = self.used if key in (*ENTERED, "to") else {}
            hidden = secrets if key in (*ENTERED, "headers", "body", "html") else {}
            return lambda text: placeholders.templated(text, values, anywhere=hidden)

        made = {key: each_text(value, written(key)) for key, value in arguments.items()}
        if url := arguments.get("url"):
            whole = url if url.startswith(base_url) else checked_url(url)
            url = f"./{whole.removeprefix(base_url)}" if base_url and whole.startswith(base_url) else url
            made["url"] = addresses.templated(url, self.used | secrets, {*self._only_in_addresses, *secrets})
        return made

    def _lines(self, taken: RecordedStep, has_parameter: bool) -> Expectation:
        writer = ExpectationWriter(self._pattern, self._typed, self.used.values(), taken.target_name)
        submits = bool(taken.judged and taken.judged.submits)
        expect = writer.expectation(taken.change, submits=submits, has_parameter=has_parameter)
        if taken.follows_a_drop:  # Without the dropped step, a counter may come to zero.
            expect.changes = [one if tells_outcome(one) else one.replace("#>0", "#") for one in expect.changes]
        if kind_of(taken.action) == "types" and not taken.arguments.get("submit"):
            return Expectation(
                shows=[one for one in expect.shows if placeholders.names_in(one) or one in self._typed][:1]
            )
        return expect

    def _request(self, request: Request) -> str:
        return patterns.steadied(self._pattern(addresses.line_of(request, self.base_url)))

    def _note_requests(self, taken: RecordedStep, expect: Expectation) -> None:
        work = work_among(taken.requests)
        failed = [*(one for one in work if one.failure), *unanswered_among(work)]
        expect.may_fail = [*dict.fromkeys(map(self._request, failed))][:_MOST_FAILURES]
        is_silent = not (expect.has_lines or expect.has_events or taken.follows_a_drop)
        is_read_back = kind_of(taken.action) in ("types", "chooses")
        if is_silent and taken.judged and (not is_read_back or taken.arguments.get("submit")):
            sent = writes_among(work) or work * (taken.judged.evidence == ["request"])
            expect.request = next((self._request(one) for one in sent if not one.failure), "")

    def _expectation(self, taken: RecordedStep, has_parameter: bool) -> Expectation:
        # The person may do a handoff differently next time, and a replay must not demand a server's outage.
        if taken.action == "handoff" or taken.met_an_outage:
            return Expectation()
        is_judged = kind_of(taken.action) not in (None, "looks") or taken.action == "tabs"
        expect = self._lines(taken, has_parameter) if is_judged else Expectation()
        began, ended = (path_of(url, self.base_url) for url in (taken.began_at, taken.ended_at))
        is_elsewhere = ended != (began if taken.began_at else path_of(taken.arguments.get("url", ""), self.base_url))
        if origin_of(taken.ended_at) and is_elsewhere and is_judged and "download" not in taken.facts:
            origin = origin_of(ended) or ""
            path = patterns.steadied(self._pattern(unquote(ended.removeprefix(origin))))
            expect.url = re.sub(r":\d+$", ":#", origin) + path
        # A value that was waited for, and is then an output, is another in each run.
        expect.text = [
            patterns.with_counts(self._pattern(text))
            if any(text in one for one in self._outputs)
            else self._pattern(text)
            for text in taken.waited_for
        ]
        expect.text += [placeholders.templated(one, self.used) for one in taken.expected]
        expect.text += [patterns.with_counts(self._pattern(text)) for text in taken.pointed_at]
        for key, steadied in (("dialog", patterns.with_counts), ("download", patterns.steadied)):
            if (words := taken.facts.get(key)) is not None:
                pattern = self._pattern(cut(words, _LONGEST_MESSAGE))
                setattr(expect, key, steadied(pattern) + "*" * (len(words) > _LONGEST_MESSAGE))
        expect.popup = taken.facts.get("popup", False)
        self._note_requests(taken, expect)
        is_untold = any(not is_expected(expect, text) for text in taken.change.errors() if text not in self._typed)
        expect.allow_errors = bool(taken.facts.get("allow_errors")) or taken.was_rejected or is_untold
        return expect

    def _output(self, taken: RecordedStep) -> FlowStep:
        self.used |= {name: value for name, value in self.defaults.items() if value in row_of(taken.output)}
        edits = self._edits[id(taken)]
        keys = output_of(taken.output, self._pattern, lambda css: placeholders.templated(css, self.used), edits)
        return FlowStep(action="output", **taken.arguments, **keys)

    def step(self, taken: RecordedStep) -> FlowStep:
        if taken.action == "output":
            return self._output(taken)
        self._note_entered(taken)
        place, edits = taken.place, self._edits[id(taken)]
        # Keys that went to a hidden or nameless element get no target. A replay sends them to the focus.
        is_named = place and not (
            place.get("focused") and (place.get("hidden") or place["target"]["role"] == "generic")
        )
        fields = target_of(place, self._pattern, edits).model_dump(exclude_defaults=True) if place and is_named else {}
        fields |= if_set(to=taken.goal and target_of(taken.goal, self._pattern), at=place and place.get("at"))
        fields |= (
            {"timeout_millis": min(600_000, 3_000 * round(taken.millis / 1000))} if taken.millis > _USUAL_MILLIS else {}
        )
        step = FlowStep(action=taken.action, **fields, **self._arguments(taken))
        step.expect = self._expectation(taken, bool(step.parameters() & self.used.keys()))
        tick = self._ticks.get(id(taken))
        return _as_choice(step, tick) if tick or _chooses_by_a_parameter(step) else step


def _longest_first(secrets: set[str]) -> list[str]:
    """Those that are long enough to be sought in other texts."""
    return sorted((one for one in secrets if len(one) >= SHORTEST_TELLING), key=lambda one: (-len(one), one))


def make_flow(
    steps: list[RecordedStep],
    parameters: Mapping[str, str],
    passwords: Collection[str],
    mask: Callable[[str], str],
    project: Path | None,
    other_secrets: Collection[str] = (),
) -> Flow:
    """`passwords` is what was typed into secret fields. `other_secrets` may be those of steps that were dropped.

    It blocks on a long flow. Raises Refusal.
    """
    for taken in steps:
        taken.compare()
    steps = worth_replaying(steps)
    if not steps:
        raise invalid("This panel has no steps to save. Only navigations and verified actions are recorded.")
    relative = _within_project(steps, project)
    parameters = {name: relative(value) for name, value in parameters.items()}
    for taken in (taken for taken in steps if "files" in taken.arguments):
        taken.arguments = {**taken.arguments, "files": [*map(relative, taken.arguments["files"])]}
    maker = _Maker(steps, parameters, mask)
    for taken, credential in credentials_in(steps, passwords, mask):
        maker.require(taken, *credential)
    # `mask` would not know a password again once a pattern has escaped its signs.
    unsaid = {*other_secrets, *(one for one in passwords if patterns.escaped(one) != one)}
    maker.unsaid = _longest_first(unsaid)
    for secret, taken in itertools.product(_longest_first({*other_secrets, *passwords}), steps):
        if any(secret in one and one not in maker.secrets.values() for one in taken.entered):
            maker.require(taken, secret, "password")
    made = [*map(maker.step, steps)]
    if unused := sorted(maker.defaults.keys() - maker.used.keys()):
        is_tick = maker.defaults[unused[0]].casefold() in ("true", "false")
        cure = " For a tick, name it by its checkbox, and check or uncheck that while you record." * is_tick
        raise invalid(f"The value of the parameter {unused[0]} was not typed or chosen in any step.{cure}")
    needed = {name for step in made for name in step.parameters()}
    required = [name for name in maker.secrets if name in needed]
    return Flow(base_url=maker.base_url, required=required, parameters=maker.defaults | maker.ticks, step=made)
