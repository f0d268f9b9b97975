"""A flow as a Playwright test. One walk over its steps serves both languages."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

from pydantic.alias_generators import to_camel

from horizon import assets
from horizon._flows import addresses, placeholders
from horizon._flows.languages import Code, Language
from horizon._flows.model import Expectation, Flow, FlowStep
from horizon._flows.page_text import STATES
from horizon._guard.secrets import NAME
from horizon._json import Json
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


class _Writer:
    def __init__(self, language: Language, defaults: dict[str, str]) -> None:
        self.say, self.call, self.do = language, language.call, language.do
        self.helpers: dict[str, None] = {}
        """Those that the test calls."""
        self._defaults = defaults
        self._events = 0
        self._page_is_used = False
        self._emulated: Json = {}

    def variable(self, name: str, default: str | None) -> str:
        key = json.dumps(name.upper())
        if self.say.is_python:
            return f"os.environ[{key}]" if default is None else f"os.environ.get({key}, {json.dumps(default)})"
        return f"process.env[{key}]" + ("!" if default is None else f" ?? {json.dumps(default)}")

    def text(self, template: str) -> Code:
        if secret := _SECRET.fullmatch(template):
            return Code(self.variable(re.sub(r"\W", "_", secret[1]), None))
        return self._joined(template, json.dumps, str)

    def address(self, template: str) -> Code:
        def spelled(before: str, name: str, after: str) -> str:
            kept = addresses.signs_kept(before, after, self._defaults.get(name, ""))
            if kept is None:
                return _local(name)
            if self.say.is_python:
                return f"quote({_local(name)}, safe={json.dumps(kept)})"
            return f"encodeURIComponent({_local(name)})" + '.replaceAll("%2F", "/")' * ("/" in kept)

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
        pieces = placeholders.PARAMETER.split(template)
        parts = [
            named(_local(piece)) if index % 3 == 2 else plain(piece) for index, piece in enumerate(pieces) if piece
        ]
        return Code(" + ".join(parts) or '""')

    def regex(self, pattern: str, start: str = r"^\s*", end: str = r"\s*$") -> Code:
        def plain(piece: str) -> str:
            padded = (
                " " * piece.startswith(" ") + patterns.regex_of(piece) + " " * (piece.endswith(" ") and piece != " ")
            )
            return json.dumps(padded.replace(" ", r"\s*"))

        body = self._joined(pattern, plain, lambda name: f"{'re.escape' if self.say.is_python else 'escaped'}({name})")
        source = f"{json.dumps(start)} + {body} + {json.dumps(end)}".replace('" + "', "")
        return Code(f"re.compile({source}, re.I)" if self.say.is_python else f'new RegExp({source}, "i")')

    def matching(self, pattern: str) -> tuple[Code, dict[str, object]]:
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
            return self.call(found, "or_" if self.say.is_python else "or", titled)

        if not target.row:
            return own(self.call(root, "get_by_role", "dialog") if target.within.startswith("dialog") else root)
        # The innermost element that holds both the row's texts and such a control.
        scope = self.call(root, "locator", "*")
        for inner in (*(self._by_text(root, text) for text in target.row), own(root)):
            scope = self.call(scope, "filter", has=inner)
        return own(self.say.part(scope, "last"))

    def _action(self, step: FlowStep) -> Iterator[str]:
        given, call = step.arguments, self.call
        on = self.locator(step) if step.has_target else self.call("page", "locator", ":focus")
        value = self.text(str(given.get("value", "")))
        self._page_is_used |= step.action in ("navigate", "mock")
        match step.action:
            case "navigate" if "html" in given:
                yield call("page", "set_content", self.text(given["html"]))
            case "navigate":
                url = self.address(given["url"]) if "url" in given else self.text(given["file_path"])
                yield call(
                    "page",
                    "goto",
                    Code(f"urljoin(BASE_URL, {url})" if self.say.is_python else f"new URL({url}, BASE_URL).href"),
                )
            case "click" | "hover":
                options: Json = {key: given[key] for key in ("button", "modifiers") if key in given}
                options |= {"click_count": given["count"]} if "count" in given else {}
                yield call(
                    on,
                    step.action,
                    **options,
                    **({"position": dict(zip("xy", step.at, strict=True))} if step.at else {}),
                )
            case "fill" | "type":
                yield from [call(on, "clear")] * given.get("clear", False)
                yield call(on, "fill" if step.action == "fill" else "press_sequentially", value)
                yield from [call("page.keyboard", "press", "Enter")] * given.get("submit", False)
            case "select":
                yield call(on, "select_option", [*map(self.text, given["values"])] if "values" in given else value)
            case "check":
                yield call(on, "set_checked", given.get("checked", True))
            case "press":
                modifiers, key = parse_chord(given["key"])
                yield call(on if step.has_target else "page.keyboard", "press", "+".join([*modifiers, key]))
            case "set_files":
                yield call(on, "set_input_files", [*map(self.text, given["files"])])
            case "drag" if isinstance(step.to, RecordedTarget):
                yield call(on, "drag_to", self.locator(step.to))
            case "scroll":
                yield from [call(on, "hover")] * step.has_target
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
                yield from self._new_context(given)
            case "emulate" if given.keys() == {"color_scheme"}:
                yield call("page", "emulate_media", **given)
            case "mock" if given.get("operation", "add") == "add" and given.keys() <= _ROUTE_OPTIONS:
                yield self._route(given)
            case "mock" if given.get("operation") == "clear":
                yield call("page", "unroute_all")
            case "wait":
                found = self._visible(call("page", "get_by_text", self.text(given["text"])))
                yield call(f"expect({self.say.part(found, 'first')})", "to_be_visible")
            case "dialog" | "expect":
                pass
            case _:
                # A test that skipped the step could pass for the wrong reason.
                words = json.dumps(f"Write this step by hand: {step.action} {json.dumps(given)}")
                yield Statement(
                    f"raise NotImplementedError({words})" if self.say.is_python else f"throw new Error({words});"
                )

    def _new_context(self, given: Json) -> Iterator[str]:
        """Playwright fixes a device when it makes a context."""
        self._emulated |= given
        say, options = self.say, dict(self._emulated)
        device = options.pop("device", None)
        options |= {"timezone_id": options.pop("timezone")} if "timezone" in options else {}
        options |= {"reduced_motion": "reduce"} if options.pop("reduced_motion", False) else {}
        named = {key if say.is_python else to_camel(key): one for key, one in options.items()}
        spread = f"{'**' if say.is_python else '...'}playwright.devices[{json.dumps(device)}], " * bool(device)
        settings = Code(f"{'**' * say.is_python}{{{spread}{say.value(named)[1:]}")
        context = self.call("browser", "new_context", settings)
        yield Statement(f"page = {self.do(self.call(context if say.is_python else f'(await {context})', 'new_page'))}")

    def _route(self, given: Json) -> Code:
        pattern = self.regex(given.get("url_pattern", "*").replace("#", r"\#"), "", "")
        if "har" in given:
            return self.call("page", "route_from_har", given["har"], url=pattern, not_found="fallback")
        options: Json = {"status": given["status"]} if "status" in given else {}
        options |= {"body": self.text(given["body"])} if "body" in given else {}
        options |= {"path": given["file_path"]} if "file_path" in given else {}
        headers = (re.split(r":\s*", line, maxsplit=1) for line in given.get("headers", ()))
        options |= {"headers": {name: self.text(value) for name, value in headers}}
        answer = "route.abort()" if given.get("fail") else self.call("route", "fulfill", **options)
        if method := given.get("method"):
            fits = f"{self.say.part(self.say.part('route', 'request'), 'method')} == {json.dumps(method)}"
            answer = (
                f"{answer} if {fits} else route.fallback()"
                if self.say.is_python
                else f"{fits} ? {answer} : route.fallback()"
            )
        handler = Code(f"lambda route: {answer}" if self.say.is_python else f"(route) => {answer}")
        return self.call("page", "route", pattern, handler, **{key: given[key] for key in ("times",) if key in given})

    def _tabs(self, given: Json) -> Iterator[str]:
        context = self.say.part("page", "context")
        pages = self.say.part(context, "pages")
        named = f"{pages}[{given['tab'] - 1}]" if "tab" in given else "page"
        if given["operation"] == "close":
            yield self.call(named, "close")
        current = {"new": self.call(context, "new_page"), "select": named}.get(
            given["operation"], f"{pages}[-1]" if self.say.is_python else f"{pages}.at(-1)!"
        )
        yield Statement(f"page = {self.do(current)}")
        if "url" in given:
            yield from self._action(FlowStep.model_validate({"action": "navigate", "url": given["url"]}))

    def _awaiting(self, event: str, name: str, lines: list[str], which: str = "") -> list[str]:
        self._events += 1
        due = f"due_{self._events}"
        if self.say.is_python:
            return [
                f"with page.expect_{event}({which}) as {due}:",
                *(f"    {line}" for line in lines),
                f"{name} = {due}.value",
            ]
        return [
            f'const {due} = page.waitForEvent("{event.replace("_", "")}"{which and ", "}{which});',
            *lines,
            f"{'var ' * (name != 'page')}{name} = await {due};",
        ]

    def _visible(self, locator: str) -> Code:
        return self.call(locator, "filter", visible=True)

    def _is_there(self, pattern: str, root: str, *, is_there: bool) -> Code:
        if state := _STATE.fullmatch(pattern):
            found = self._helper("in_state", Code(root), self.regex(state["name"]), state["state"])
        elif value := _VALUE.fullmatch(pattern):
            line, name = self.regex(pattern), self.regex(value["name"])
            return self._helper("expect_value", Code(root), name, self.regex(value["value"]), line, is_there)
        elif is_there:
            return self._helper("expect_line", Code(root), self.regex(pattern, "", ""), self.regex(pattern))
        else:
            found = self._visible(self._by_text(root, pattern))
        if is_there:
            return self.call(f"expect({self.say.part(found, 'first')})", "to_be_visible")
        return self.call(f"expect({found})", "to_have_count", 0)

    def _assertions(self, expect: Expectation, root: str) -> Iterator[str]:
        if expect.url:
            is_base = expect.url == "./"
            yield (
                self.call("expect(page)", "to_have_url", Code("BASE_URL"))
                if is_base
                else self._helper("expect_address", Code("page"), self.regex(expect.url, "", "$"))
            )
        yield from (self._is_there(pattern, root, is_there=True) for pattern in (*expect.shows, *expect.changes))
        yield from (self._is_there(pattern, root, is_there=False) for pattern in expect.hides)
        for pattern in expect.text:
            yield self.call(f'expect({root}.locator("body"))', "to_contain_text", self.regex(pattern, "", ""))

    def _data_assertions(self, expect: Expectation, root: str) -> list[str]:
        """For a run with the recorded values alone."""
        lines = [*map(self.do, self._assertions(Expectation(shows=expect.shows_data, hides=expect.hides_data), root))]
        same = [f"{_local(name)} == {json.dumps(value)}" for name, value in self._defaults.items()]
        if not (lines and same):
            return lines
        if self.say.is_python:
            return [f"if {' and '.join(same)}:", *(f"    {line}" for line in lines)]
        return [f"if ({' && '.join(same)}) {{", *(f"  {line}" for line in lines), "}"]

    def _with_changes(self, expect: Expectation, root: str, lines: list[str]) -> list[str]:
        """Each of these lines must differ from what it was before the step."""
        for pattern in (one for one in expect.changes if not (_STATE.fullmatch(one) or _VALUE.fullmatch(one))):
            self._events += 1
            found, old = (
                self._visible(self.call(root, "get_by_text", self.regex(pattern, "", ""))),
                f"old_{self._events}",
            )
            noted = f"{'const ' * (not self.say.is_python)}{old} = {self.do(self.call(found, 'all_text_contents'))}"
            negated = "not_to_have_text" if self.say.is_python else "not.toHaveText"
            lines = [noted, *lines, self.do(f"expect({found}).{negated}({old})")]
        return lines

    def _with_request(self, request: str, lines: list[str]) -> list[str]:
        method, _, path = request.partition(" ")
        fits = self._helper("answers", method, self.regex(path.removeprefix("./"), "", "$"))
        lines = self._awaiting("response", "response", lines, fits)
        return [
            *lines,
            "assert response.status < 400" if self.say.is_python else "expect(response.status()).toBeLessThan(400);",
        ]

    def step(self, step: FlowStep, following: FlowStep | None) -> list[str]:
        lines = [line if isinstance(line, Statement) else self.do(line) for line in self._action(step)]
        if step.action == "set_files" and step.role != "textbox":
            chosen = self.do(self.call("chooser", "set_files", [*map(self.text, step.arguments["files"])]))
            clicked = self._awaiting("file_chooser", "chooser", [self.do(self.call(self.locator(step), "click"))])
            lines = lines if "input" in step.css else [*clicked, chosen]
        if following and following.action == "dialog":
            given = following.arguments
            answer = (
                self.call("dialog", "accept", *[self.text(given["text"])] if "text" in given else [])
                if given["accept"]
                else "dialog.dismiss()"
            )
            lines.insert(
                0,
                f'page.once("dialog", lambda dialog: {answer})'
                if self.say.is_python
                else f'page.once("dialog", (dialog) => {answer});',
            )
        if step.expect.download is not None:
            lines = self._awaiting("download", "download", lines)
        if step.expect.popup:
            lines = self._awaiting("popup", "page", lines)
        if step.expect.request:
            lines = self._with_request(step.expect.request, lines)
        expect, root = step.expect, self._root(step)
        checks = [*map(self.do, self._assertions(expect, root)), *self._data_assertions(expect, root)]
        return [*self._with_changes(expect, root, lines), *checks]


class Statement(str):
    """A whole line, with nothing to await."""


def _local(name: str) -> str:
    """Its variable in the test, and in capitals in the environment. A bare name could be a keyword, or `USER`."""
    return f"flow_{name}"


def exported(flow: Flow, name: str, language: Language) -> str:
    writer = _Writer(language, flow.parameters)
    values = {**flow.parameters, **dict.fromkeys(flow.required)}
    lines = [f"{_local(one)} = {writer.variable(_local(one), default)}" for one, default in values.items()]
    lines = lines if language.is_python else [f"const {line};" for line in lines]
    for step, following in zip(flow.step, [*flow.step[1:], None], strict=True):
        lines += writer.step(step, following)
    facts = {"base_url": json.dumps(flow.base_url), "timeout": flow.timeout_millis, "title": json.dumps(name)}
    gap = "\n\n" if language.is_python else "\n"
    facts["helpers"] = "".join(gap + assets.text(f"export/{one}.{language.suffix}.txt") for one in writer.helpers)
    head = language.head.format(function=re.sub(r"\W", "_", name, flags=re.ASCII), **facts)
    return head + "".join(f"{'    ' if language.is_python else '  '}{line}\n" for line in lines) + language.tail
