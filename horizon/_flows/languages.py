"""How a Playwright test is spelled in Python and in TypeScript."""

from __future__ import annotations

import json
from dataclasses import dataclass

from pydantic.alias_generators import to_camel


class Code(str):
    """An expression. Any other string is a text, which `Language.value` puts in quotes."""


@dataclass(frozen=True, kw_only=True)
class Language:
    is_python: bool
    suffix: str
    """Of the files in `assets/export` that hold its helpers."""
    indent: str
    gap: str
    """The blank lines before each helper."""

    # The rest are templates for `str.format`.
    file: str
    statement: str
    """A line that performs a call."""
    constant: str
    awaited_constant: str
    required_variable: str
    optional_variable: str
    """These two read the environment."""
    member: str
    """One of Playwright's that is a property in Python and a method in TypeScript."""
    last_item: str
    conditional: str
    callback: str
    regex: str
    escaped: str
    """A value, as a part of a regular expression."""
    absolute_url: str
    device: str
    """Spreads a device's settings into a table."""
    new_context: str
    on_dialog: str
    assert_other_text: str
    assert_success: str
    fail: str

    def name(self, python_name: str) -> str:
        """Of a method or an option."""
        return python_name if self.is_python else to_camel(python_name).replace("Url", "URL").removesuffix("_")

    def value(self, given: object) -> str:
        if isinstance(given, Code):
            return given
        if isinstance(given, list):
            return f"[{', '.join(map(self.value, given))}]"
        if isinstance(given, dict):
            return "{" + ", ".join(f"{json.dumps(key)}: {self.value(one)}" for key, one in given.items()) + "}"
        return repr(given) if self.is_python and isinstance(given, bool) else json.dumps(given)

    def call(self, on: str, method: str, *given: object, **options: object) -> Code:
        """With an empty `on`, it calls a function."""
        written = [*map(self.value, given)]
        if self.is_python:
            written += [f"{key}={self.value(one)}" for key, one in options.items()]
        elif options:
            members = ", ".join(f"{self.name(key)}: {self.value(one)}" for key, one in options.items())
            written.append(f"{{ {members} }}")
        return Code(f"{on}{on and '.'}{self.name(method)}({', '.join(written)})")

    def url_part(self, value: str, signs_kept: str) -> str:
        if self.is_python:
            return f"quote({value}, safe={json.dumps(signs_kept)})"
        encoded = f"encodeURIComponent({value})"
        return f'{encoded}.replaceAll("%2F", "/")' if "/" in signs_kept else encoded

    def indented(self, lines: list[str]) -> list[str]:
        return [self.indent + line for line in lines]

    def only_if(self, conditions: list[str], lines: list[str]) -> list[str]:
        if self.is_python:
            return [f"if {' and '.join(conditions)}:", *self.indented(lines)]
        return [f"if ({' && '.join(conditions)}) {{", *self.indented(lines), "}"]

    def awaiting(self, event: str, predicate: str, due: str, result: str, lines: list[str]) -> list[str]:
        """Runs the lines, and then waits for the event that they cause. `due` and `result` name variables."""
        if self.is_python:
            return [
                f"with page.expect_{event}({predicate}) as {due}:",
                *self.indented(lines),
                f"{result} = {due}.value",
            ]
        waiting = f'const {due} = page.waitForEvent("{event.replace("_", "")}"{predicate and ", "}{predicate});'
        declared = result if result == "page" else f"var {result}"
        return [waiting, *lines, f"{declared} = await {due};"]


LANGUAGES = {
    "pytest": Language(
        is_python=True,
        suffix="py",
        indent="    ",
        gap="\n\n",
        file="""import os
import re
import time
from urllib.parse import quote, unquote, urljoin

from playwright.sync_api import Browser, Page, Playwright, expect

BASE_URL = os.environ.get("BASE_URL", {base_url})
TIMEOUT_MILLIS = {timeout}
{helpers}

def test_{function}(page: Page, browser: Browser, playwright: Playwright) -> None:
    expect.set_options(timeout=TIMEOUT_MILLIS)
{body}""",
        statement="{}",
        constant="{} = {}",
        awaited_constant="{} = {}",
        required_variable="os.environ[{}]",
        optional_variable="os.environ.get({}, {})",
        member="{}.{}",
        last_item="{}[-1]",
        conditional="{then} if {test} else {otherwise}",
        callback="lambda {}: {}",
        regex="re.compile({}, re.I)",
        escaped="re.escape({})",
        absolute_url="urljoin(BASE_URL, {})",
        device="**playwright.devices[{}], ",
        new_context="page = browser.new_context(**{{{}}}).new_page()",
        on_dialog='page.once("dialog", lambda dialog: {})',
        assert_other_text="expect({}).not_to_have_text({})",
        assert_success="assert response.status < 400",
        fail="raise NotImplementedError({})",
    ),
    "playwright-ts": Language(
        is_python=False,
        suffix="ts",
        indent="  ",
        gap="\n",
        file="""import {{ test, expect as plainExpect }} from "@playwright/test";

const BASE_URL = process.env.BASE_URL ?? {base_url};
const expect = plainExpect.configure({{ timeout: {timeout} }});
const escaped = (text: string) => text.replace(/[^\\w\\s]/g, "\\\\$&");
{helpers}
test({title}, async ({{ page, browser, playwright }}) => {{
{body}}});
""",
        statement="await {};",
        constant="const {} = {};",
        awaited_constant="const {} = await {};",
        required_variable="process.env[{}]!",
        optional_variable="process.env[{}] ?? {}",
        member="{}.{}()",
        last_item="{}.at(-1)!",
        conditional="{test} ? {then} : {otherwise}",
        callback="({}) => {}",
        regex='new RegExp({}, "i")',
        escaped="escaped({})",
        absolute_url="new URL({}, BASE_URL).href",
        device="...playwright.devices[{}], ",
        new_context="page = await (await browser.newContext({{{}}})).newPage();",
        on_dialog='page.once("dialog", (dialog) => {});',
        assert_other_text="await expect({}).not.toHaveText({});",
        assert_success="expect(response.status()).toBeLessThan(400);",
        fail="throw new Error({});",
    ),
}
