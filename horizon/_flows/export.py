"""Writes a flow as a Playwright test. What differs between Python and TypeScript is in `languages`."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable, Iterator

from horizon import assets
from horizon._flows import addresses, placeholders
from horizon._flows.languages import Code, Language
from horizon._flows.model import Expectation, Flow, FlowStep
from horizon._flows.page_text import STATES
from horizon._guard.secrets import NAME
from horizon._json import Json, only
from horizon._page.rejection import has_submit_words
from horizon._step_model import patterns
from horizon._step_model.chords import parse_chord
from horizon._step_model.target import RecordedTarget

_NO_ARIA_ROLE = ("", "clickable", "generic", "listitem", "canvas", "video", "audio", "iframe")
_STATE = re.compile(rf"(?P<name>.*) \[(?P<state>{'|'.join(STATES)})\]")
_VALUE = re.compile(r"(?P<name>.*?) = (?P<value>.*)")
_CONTEXT_OPTIONS = {"device", "color_scheme", "reduced_motion", "locale", "timezone", "user_agent", "permissions"}
_ROUTE_OPTIONS = {
    "operation",
    "url_pattern",
    "method",
    "status",
    "headers",
    "body",
    "file_path",
    "fail",
    "times",
    "har",
}
_SECRET = re.compile(rf"\$({NAME})")


class Statement(str):
    """A whole line. Any other line is a call, which TypeScript must await."""


def _local(name: str) -> str:
    """A parameter's variable; in capitals, its environment variable. A bare name could be a keyword, or `USER`."""
    return f"flow_{name}"


class _Writer:
    def __init__(self, language: Language, defaults: dict[str, str]) -> None:
        self.language, self.call = language, language.call
        self.do, self.member = language.statement.format, language.member.format
        self.helpers: dict[str, None] = {}
        """The functions from `assets/export` that the test calls."""
        self._defaults = defaults
        self._numbers = itertools.count(1)
        self._page_is_used = False
        self._emulated: Json = {}

    def variable(self, name: str, default: str | None) -> str:
        """Reads it from the environment."""
        template = self.language.required_variable if default is None else self.language.optional_variable
        return template.format(json.dumps(name.upper()), json.dumps(default))

    def text(self, template: str) -> Code:
        if secret := _SECRET.fullmatch(template):
            return Code(self.variable(re.sub(r"\W", "_", secret[1]), None))
        return self._joined(template, json.dumps, str)

    def address(self, template: str) -> Code:
        def spelled(before: str, name: str, after: str) -> str:
            kept = addresses.signs_kept(before, after, self._defaults.get(name, ""))
            return _local(name) if kept is None else self.language.url_part(_local(name), kept)

        parts, done = [], 0
        for found in (one for one in placeholders.PARAMETER.finditer(template) if one[2]):
            before = placeholders.PARAMETER.sub(lambda one: self._defaults.get(one[2], "x"), template[: found.start()])
            parts += [self.text(template[done : found.start()]), spelled(before, found[2], template[found.end() :])]
            done = found.end()
        return Code(" + ".join(part for part in (*parts, self.text(template[done:])) if part != '""') or '""')

    def _helper(self, name: str, *given: object) -> Code:
        self.helpers[name] = None
        return self.call("", name, *given)

    def _joined(self, template: str, plain: Callable[[str], str], named: Callable[[str], str]) -> Code:
        """A concatenation, in which `plain` writes each text and `named` each parameter."""
        pieces = placeholders.PARAMETER.split(template)
        parts = [
            named(_local(piece)) if index % 3 == 2 else plain(piece) for index, piece in enumerate(pieces) if piece
        ]
        return Code(" + ".join(parts) or '""')

    def regex(self, pattern: str, start: str = r"^\s*", end: str = r"\s*$") -> Code:
        def plain(piece: str) -> str:
            before = " " if piece.startswith(" ") else ""
            after = " " if piece.endswith(" ") and piece != " " else ""
            return json.dumps((before + patterns.regex_of(piece) + after).replace(" ", r"\s*"))

        body = self._joined(pattern, plain, self.language.escaped.format)
        source = f"{json.dumps(start)} + {body} + {json.dumps(end)}".replace('" + "', "")
        return Code(self.language.regex.format(source))

    def _regex_within(self, pattern: str) -> Code:
        """It may match any part of a text."""
        return self.regex(pattern, "", "")

    def matching(self, pattern: str) -> tuple[Code, dict[str, object]]:
        """The text or regex by which a locator finds the pattern, and the locator's options."""
        pattern = patterns.AGE.sub("*", pattern)
        if (plain := patterns.literal(pattern)) is None or re.search(r"\(\d+\)", plain):
            return self.regex(re.sub(r"\(\d+\)", "(#)", pattern)), {}
        return self.text(plain), {"exact": True}

    def _by_text(self, root: str, pattern: str) -> Code:
        text, options = self.matching(pattern)
        return self.call(root, "get_by_text", text, **options)

    def _root(self, target: RecordedTarget) -> str:
        frames = f"iframe[title={json.dumps(patterns.literal(target.frame))}], iframe:not([title])"
        return self.call("page", "frame_locator", frames) if target.frame else "page"

    def locator(self, target: RecordedTarget) -> Code:
        root = self._root(target)
        if target.test_id and not target.test_id.startswith("#") and not target.row and target.css:
            return self.call(root, "get_by_test_id", target.test_id)
        is_named = any(map(str.isalpha, target.name))
        if target.css and (not target.row or target.role in _NO_ARIA_ROLE) and (is_named or not target.row):
            return self.call(root, "locator", target.css)

        def own(within: str) -> Code:
            if target.role in _NO_ARIA_ROLE:
                return self._by_text(within, target.name)
            name, options = self.matching(target.name)
            found = self.call(within, "get_by_role", target.role, **({"name": name, **options} if is_named else {}))
            if not (is_named and target.row and target.role in ("button", "link")):
                return found
            # To Playwright, a row's icon is named by its font's glyph, and not by its title.
            titled = self.call(within, "get_by_title", name, **options)
            return self.call(found, "or_", titled)

        if target.nth and not target.place_keys:
            return self.call(own(root), "nth", target.nth - 1)
        if not target.row:
            return own(self.call(root, "get_by_role", "dialog") if target.within.startswith("dialog") else root)
        # The innermost element that holds both the row's texts and such a control.
        scope = self.call(root, "locator", "*")
        for inner in (*(self._by_text(root, text) for text in target.row), own(root)):
            scope = self.call(scope, "filter", has=inner)
        return own(self.member(scope, "last"))

    def _action(self, step: FlowStep) -> Iterator[str]:
        given, call = step.arguments, self.call
        on = self.locator(step) if step.has_target else self.call("page", "locator", ":focus")
        value = self.text(str(given.get("value", "")))
        self._page_is_used |= step.action in ("navigate", "mock")
        # Playwright has no locator for a column.
        match "" if step.column and step.name == "*" else step.action:
            case "navigate" if "html" in given:
                yield call("page", "set_content", self.text(given["html"]))
            case "navigate":
                url = self.address(given["url"]) if "url" in given else self.text(given["file_path"])
                yield call("page", "goto", Code(self.language.absolute_url.format(url)))
            case "click" | "hover":
                options = only(given, "button", "modifiers")
                if "count" in given:
                    options["click_count"] = given["count"]
                if step.at:
                    options["position"] = dict(zip("xy", step.at, strict=True))
                yield call(on, step.action, **options)
            case "fill" | "type":
                if given.get("clear"):
                    yield call(on, "clear")
                yield call(on, "fill" if step.action == "fill" else "press_sequentially", value)
                if given.get("submit"):
                    yield call("page.keyboard", "press", "Enter")
            case "select":
                yield call(on, "select_option", [*map(self.text, given["values"])] if "values" in given else value)
            case "check":
                is_on = step.tick and self._helper("is_on", Code(_local(step.tick)))
                yield call(on, "set_checked", is_on or given.get("checked", True))
            case "output":
                found = call(self._root(step), "locator", self.text(step.css))
                yield self._shows(self._visible(found))
            case "press":
                modifiers, key = parse_chord(given["key"])
                yield call(on if step.has_target else "page.keyboard", "press", "+".join([*modifiers, key]))
            case "set_files":
                yield call(on, "set_input_files", [*map(self.text, given["files"])])
            case "drag" if isinstance(step.to, RecordedTarget):
                yield call(on, "drag_to", self.locator(step.to))
            case "scroll":
                if step.has_target:
                    yield call(on, "hover")
                yield call(
                    "page.mouse",
                    "wheel",
                    given.get("delta_x", 0),
                    given.get("delta_y", 0 if "delta_x" in given else 700),
                )
            case "back" | "forward" | "reload":
                yield call("page", step.action if step.action == "reload" else f"go_{step.action}")
            case "resize":
                yield call("page", "set_viewport_size", given)
            case "save_download":
                yield call("download", "save_as", self.text(str(step.to)))
            case "tabs":
                yield from self._tabs(given)
            case "emulate" if given.keys() <= _CONTEXT_OPTIONS and not self._page_is_used:
                yield self._new_context(given)
            case "emulate" if given.keys() == {"color_scheme"}:
                yield call("page", "emulate_media", **given)
            case "mock" if given.get("operation", "add") == "add" and given.keys() <= _ROUTE_OPTIONS:
                yield self._route(given)
            case "mock" if given.get("operation") == "clear":
                yield call("page", "unroute_all")
            case "wait":
                yield self._shows(self._visible(call("page", "get_by_text", self.text(given["text"]))))
            case "dialog" | "expect":
                pass
            case _:
                # A test that skipped the step could pass for the wrong reason.
                words = json.dumps(f"Write this step by hand: {step.action} {json.dumps(given)}")
                yield Statement(self.language.fail.format(words))

    def _new_context(self, given: Json) -> Statement:
        """Playwright can only emulate a device in a new context."""
        self._emulated |= given
        language, options = self.language, dict(self._emulated)
        device = options.pop("device", None)
        if "timezone" in options:
            options["timezone_id"] = options.pop("timezone")
        if options.pop("reduced_motion", False):
            options["reduced_motion"] = "reduce"
        spread = language.device.format(json.dumps(device)) if device else ""
        table = language.value({language.name(key): one for key, one in options.items()})
        return Statement(language.new_context.format(spread + table[1:-1]))

    def _route(self, given: Json) -> Code:
        pattern = self._regex_within(given.get("url_pattern", "*").replace("#", r"\#"))
        if "har" in given:
            return self.call("page", "route_from_har", given["har"], url=pattern, not_found="fallback")
        options = only(given, "status")
        if "body" in given:
            options["body"] = self.text(given["body"])
        if "file_path" in given:
            options["path"] = given["file_path"]
        headers = (re.split(r":\s*", line, maxsplit=1) for line in given.get("headers", ()))
        options["headers"] = {name: self.text(value) for name, value in headers}
        answer = "route.abort()" if given.get("fail") else self.call("route", "fulfill", **options)
        if method := given.get("method"):
            fits = f"{self.member(self.member('route', 'request'), 'method')} == {json.dumps(method)}"
            answer = self.language.conditional.format(test=fits, then=answer, otherwise="route.fallback()")
        handler = Code(self.language.callback.format("route", answer))
        return self.call("page", "route", pattern, handler, **only(given, "times"))

    def _tabs(self, given: Json) -> Iterator[str]:
        context = self.member("page", "context")
        pages = self.member(context, "pages")
        named = f"{pages}[{given['tab'] - 1}]" if "tab" in given else "page"
        if given["operation"] == "close":
            yield self.call(named, "close")
        current = {"new": self.call(context, "new_page"), "select": named}.get(
            given["operation"], self.language.last_item.format(pages)
        )
        yield Statement(f"page = {self.do(current)}")
        if "url" in given:
            yield from self._action(FlowStep.model_validate({"action": "navigate", "url": given["url"]}))

    def _awaiting(self, event: str, result: str, lines: list[str], predicate: str = "") -> list[str]:
        return self.language.awaiting(event, predicate, f"due_{next(self._numbers)}", result, lines)

    def _visible(self, locator: str) -> Code:
        return self.call(locator, "filter", visible=True)

    def _shows(self, locator: str) -> Code:
        return self.call(f"expect({self.member(locator, 'first')})", "to_be_visible")

    def _is_there(self, pattern: str, root: str, *, is_there: bool) -> Code:
        if state := _STATE.fullmatch(pattern):
            found = self._helper("in_state", Code(root), self.regex(state["name"]), state["state"])
        elif value := _VALUE.fullmatch(pattern):
            line, name = self.regex(pattern), self.regex(value["name"])
            return self._helper("expect_value", Code(root), name, self.regex(value["value"]), line, is_there)
        elif is_there:
            return self._helper("expect_line", Code(root), self._regex_within(pattern), self.regex(pattern))
        else:
            found = self._visible(self._by_text(root, pattern))
        return self._shows(found) if is_there else self.call(f"expect({found})", "to_have_count", 0)

    def _assertions(self, expect: Expectation, root: str) -> Iterator[str]:
        if expect.url == "./":
            yield self.call("expect(page)", "to_have_url", Code("BASE_URL"))
        elif expect.url:
            yield self._helper("expect_address", Code("page"), self.regex(expect.url, "", "$"))
        yield from (self._is_there(pattern, root, is_there=True) for pattern in (*expect.shows, *expect.changes))
        yield from (self._is_there(pattern, root, is_there=False) for pattern in expect.hides)
        for pattern in expect.text:
            yield self.call(f'expect({root}.locator("body"))', "to_contain_text", self._regex_within(pattern))

    def _data_assertions(self, expect: Expectation, root: str) -> list[str]:
        """These are checked only in a run whose parameters all have their recorded values."""
        lines = [*map(self.do, self._assertions(Expectation(shows=expect.shows_data, hides=expect.hides_data), root))]
        same = [f"{_local(name)} == {json.dumps(value)}" for name, value in self._defaults.items()]
        return self.language.only_if(same, lines) if lines and same else lines

    def _with_changes(self, expect: Expectation, root: str, lines: list[str]) -> list[str]:
        """Notes the text of each of `expect.changes` before the step, and asserts after it that it differs."""
        for pattern in expect.changes:
            if not (_STATE.fullmatch(pattern) or _VALUE.fullmatch(pattern)):
                found = self._visible(self.call(root, "get_by_text", self._regex_within(pattern)))
                old = f"old_{next(self._numbers)}"
                noted = self.language.awaited_constant.format(old, self.call(found, "all_text_contents"))
                lines = [noted, *lines, self.language.assert_other_text.format(found, old)]
        return lines

    def _with_request(self, request: str, lines: list[str]) -> list[str]:
        method, _, path = request.partition(" ")
        fits = self._helper("answers", method, self.regex(path.removeprefix("./"), "", "$"))
        return [*self._awaiting("response", "response", lines, fits), self.language.assert_success]

    def _dialog_answer(self, given: Json) -> str:
        if not given["accept"]:
            return "dialog.dismiss()"
        return self.call("dialog", "accept", self.text(given["text"])) if "text" in given else "dialog.accept()"

    def step(self, step: FlowStep, following: FlowStep | None) -> list[str]:
        expect, root = step.expect, self._root(step)
        lines = [line if isinstance(line, Statement) else self.do(line) for line in self._action(step)]
        if step.action == "set_files" and step.role != "textbox":
            chosen = self.do(self.call("chooser", "set_files", [*map(self.text, step.arguments["files"])]))
            clicked = self._awaiting("file_chooser", "chooser", [self.do(self.call(self.locator(step), "click"))])
            lines = lines if "input" in step.css else [*clicked, chosen]
        if following and following.action == "dialog":
            lines.insert(0, self.language.on_dialog.format(self._dialog_answer(following.arguments)))
        if expect.download is not None:
            lines = self._awaiting("download", "download", lines)
        if expect.popup:
            lines = self._awaiting("popup", "page", lines)
        if expect.request:
            lines = self._with_request(expect.request, lines)
        checks = [*map(self.do, self._assertions(expect, root)), *self._data_assertions(expect, root)]
        return [*self._with_changes(expect, root, lines), *checks]


def _seems_to_submit(step: FlowStep) -> bool:
    given = step.arguments
    is_pressed = has_submit_words(step.name) if step.action == "click" else given.get("key") == "Enter"
    return bool(is_pressed or given.get("submit") or given.get("accept"))


def _unchecked_submission(flow: Flow) -> int | None:
    """The number of a submission from which on the flow expects nothing. Version 1 asks for no proof."""
    for number, step in reversed([*enumerate(flow.step, 1)]):
        expect = step.expect
        is_checked = expect.has_lines or expect.has_events or step.action == "wait"
        if is_checked or expect.allow_errors or step.arguments.get("allow_errors") or flow.version == 1:
            break
        if _seems_to_submit(step):
            return number
    return None


def exported(flow: Flow, name: str, language: Language) -> str:
    writer = _Writer(language, flow.parameters)
    values = {**flow.parameters, **dict.fromkeys(flow.required)}
    lines = [
        language.constant.format(_local(one), writer.variable(_local(one), default)) for one, default in values.items()
    ]
    for step, following in itertools.zip_longest(flow.step, flow.step[1:]):
        lines += writer.step(step, following)
    if number := _unchecked_submission(flow):
        lines.append(language.fail.format(json.dumps(f"Write a check by hand: step {number} may have been refused.")))
    return language.file.format(
        function=re.sub(r"\W", "_", name, flags=re.ASCII),
        title=json.dumps(name),
        base_url=json.dumps(flow.base_url),
        timeout=flow.timeout_millis,
        helpers="".join(language.gap + assets.text(f"export/{one}.{language.suffix}.txt") for one in writer.helpers),
        body="".join(f"{line}\n" for line in language.indented(lines)),
    )
