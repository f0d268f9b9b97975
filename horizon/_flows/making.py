"""Makes a flow of the steps that were taken."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

from horizon._flows import patterns
from horizon._flows.effects import expectation_of
from horizon._flows.model import Expectation, Flow, FlowStep
from horizon._flows.recorder import Taken
from horizon._flows.targets import target_of
from horizon._guard.secrets import NAME
from horizon._guard.urls import checked_url
from horizon._history.captions import is_local_site
from horizon._wire.results import Json, invalid
from horizon.backends.origins import origin_of
from horizon.capture.masking import MASK
from horizon.capture.spellings import each_text

_ENTERED = {"value", "values", "text", "username", "password", "url", "files"}
_UNJUDGED = ("hover", "scroll", "resize", "http_auth", "save_download", "expect", "emulate", "mock", "storage")
_PAIR = re.compile(r"(?<=[?&#;])([\w.-]+)=([^&#;]+)")
_USUAL_MILLIS = 5_000


def path_of(url: str, base_url: str) -> str:
    """What an expectation holds of an address: no query, and no origin if it is the flow's own."""
    place = url.partition("#")[0].partition("?")[0]
    if is_local_site(place):
        return urlsplit(place).path[1:] or "./"
    return (place.removeprefix(base_url) or "./") if base_url and place.startswith(base_url) else place


def _base_of(steps: Sequence[Taken]) -> str:
    """The folder that holds every address of the first site."""
    urls = [url for one in steps for url in (one.arguments.get("url", ""), one.ended_at) if origin_of(url)]
    urls = [url for url in urls if not is_local_site(url)]
    own = [re.split(r"[?#]", url)[0] for url in urls if origin_of(url) == origin_of(urls[0])]
    folders = zip(*(checked_url(url).split("/")[:-1] for url in own), strict=False)
    return "".join(f"{names[0]}/" for names in itertools.takewhile(lambda names: len(set(names)) == 1, folders))


class _Maker:
    def __init__(
        self, parameters: Mapping[str, str], secrets: Collection[str], mask: Callable[[str], str], project: Path | None
    ) -> None:
        self.defaults, self.required = dict(parameters), list[str]()
        self.used: dict[str, str] = {}
        self._secrets, self._mask, self._project = secrets, mask, project
        self._typed: list[str] = []

    def _require(self, value: str, name: str) -> None:
        """A secret is a parameter with no default."""
        known = next((its for its, other in {**self.defaults, **self.used}.items() if other == value), None)
        taken = {*self.defaults, *self.used}
        name = known or next(
            one for one in (name, *(f"{name}_{number}" for number in range(2, 99))) if one not in taken
        )
        self.defaults.pop(name, None)
        self.used[name] = value
        self.required += [name] * (name not in self.required)

    def _note_entered(self, taken: Taken) -> None:
        arguments, place = taken.arguments, taken.place or {}
        for key in ("value", "password", "text"):
            value = arguments.get(key) or ""
            is_secret = key == "password" or place.get("secret") or value in self._secrets
            if value and is_secret and not re.fullmatch(rf"\${NAME}", value):
                self._require(value, "password")
        for name, value in _PAIR.findall(arguments.get("url", "")):
            if MASK in self._mask(f"http://a/?{name}={value}"):
                self._require(value, re.sub(r"\W|^\d", "_", name))
        entered: list[str] = []
        for key in _ENTERED & arguments.keys():
            entered += arguments[key] if isinstance(arguments[key], list) else [arguments[key]]
        self._typed += [one for one in entered if "url" not in arguments]
        entered += [place["target"]["name"], *place["target"].get("row", ())] if place else []
        for name, value in self.defaults.items():
            if any(
                patterns.templated(one, {name: value}) != patterns.templated(one, {})
                for one in (*entered, *map(unquote_plus, entered))
            ):
                self.used[name] = value

    def _pattern(self, text: str) -> str:
        """What looks like a credential is neither written nor expected."""
        pattern = patterns.templated(text, self.used, as_pattern=True)
        return self._mask(pattern).replace(MASK, "*").replace("[password]", "*")

    def _arguments(self, taken: Taken, base_url: str) -> Json:
        arguments = dict(taken.arguments)
        if base_url and (url := arguments.get("url")):
            whole = url if url.startswith(base_url) else checked_url(url)
            arguments["url"] = f"./{whole.removeprefix(base_url)}" if whole.startswith(base_url) else url
        if "files" in arguments and self._project:
            files = map(Path, arguments["files"])
            arguments["files"] = [
                (one.relative_to(self._project) if one.is_relative_to(self._project) else one).as_posix()
                for one in files
            ]
        return {
            key: each_text(value, lambda text: patterns.templated(text, self.used if key in _ENTERED else {}))  # noqa: B023
            for key, value in arguments.items()
        }

    def _expectation(self, taken: Taken, base_url: str) -> Expectation:
        own_name = taken.place["target"]["name"] if taken.place else ""
        expect = (
            Expectation()
            if taken.action in _UNJUDGED
            else expectation_of(taken.change, self._pattern, self._typed, own_name)
        )
        if taken.action in ("fill", "type") and not taken.arguments.get("submit"):
            expect = Expectation(
                shows=[one for one in expect.shows if patterns.names_in(one) or one in self._typed][:1]
            )
        if taken.action == "handoff":  # The person may do it another way.
            return Expectation()
        began, ended = (path_of(url, base_url) for url in (taken.began_at, taken.ended_at))
        is_elsewhere = ended != (began if taken.began_at else path_of(taken.arguments.get("url", ""), base_url))
        if (
            origin_of(taken.ended_at)
            and is_elsewhere
            and taken.action not in _UNJUDGED
            and "download" not in taken.facts
        ):
            expect.url = patterns.steadied(self._pattern(ended)) if "//" not in ended else self._foreign(ended)
        expect.text = [self._pattern(text) for text in taken.waited_for]
        for key in ("dialog", "download"):
            if key in taken.facts:
                setattr(
                    expect,
                    key,
                    patterns.steadied(self._pattern(taken.facts[key][:300])) + "*" * (len(taken.facts[key]) > 300),
                )
        expect.popup = taken.facts.get("popup", False)
        expect.allow_errors = bool(taken.facts.get("allow_errors") or taken.change.errors())
        return expect

    def _foreign(self, url: str) -> str:
        origin = origin_of(url) or ""
        return re.sub(r":\d+$", ":#", origin) + patterns.steadied(self._pattern(url.removeprefix(origin)))

    def step(self, taken: Taken, base_url: str) -> FlowStep:
        self._note_entered(taken)
        place = taken.place
        # What went to the focus needs no target, if a person could not name it.
        is_named = place and not (
            place.get("focused") and (place.get("hidden") or place["target"]["role"] == "generic")
        )
        fields = target_of(place, self._pattern).model_dump(exclude_defaults=True) if place and is_named else {}
        fields |= {"to": target_of(taken.goal, self._pattern)} if taken.goal else {}
        fields |= {"at": place["at"]} if place and "at" in place else {}
        fields |= (
            {"timeout_millis": min(600_000, 3_000 * round(taken.millis / 1000))} if taken.millis > _USUAL_MILLIS else {}
        )
        return FlowStep(
            action=taken.action, expect=self._expectation(taken, base_url), **fields, **self._arguments(taken, base_url)
        )


def _was_dead(taken: Taken) -> bool:
    """No watch follows the person's input, so their steps are judged by what changed."""
    moved = taken.began_at != taken.ended_at or any(taken.facts.values()) or "dialog" in taken.facts
    return taken.is_persons and taken.action in ("click", "press", "drag") and taken.change.is_empty and not moved


def make_flow(
    steps: Sequence[Taken],
    parameters: Mapping[str, str],
    secrets: Collection[str],
    mask: Callable[[str], str],
    project: Path | None,
) -> Flow:
    """`secrets` is what was typed into secret fields. It blocks on a long flow. Raises Refusal."""
    for taken in steps:
        taken.compare()
    steps = [taken for taken in steps if not _was_dead(taken)]
    if not steps:
        raise invalid("This panel has no steps to save. Only navigations and verified actions are recorded.")
    maker, base_url = _Maker(parameters, secrets, mask, project), _base_of(steps)
    made = [maker.step(taken, base_url) for taken in steps]
    if unused := sorted(maker.defaults.keys() - maker.used.keys()):
        raise invalid(f"The value of the parameter {unused[0]} was not typed or chosen in any step.")
    return Flow(base_url=base_url, required=maker.required, parameters=maker.defaults, step=made)
