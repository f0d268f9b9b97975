"""How a Playwright test is spelled in Python and in TypeScript."""

from __future__ import annotations

import json
from dataclasses import dataclass

from pydantic.alias_generators import to_camel


class Code(str):
    """An expression, and no text to quote."""


@dataclass(frozen=True)
class Language:
    is_python: bool
    head: str
    tail: str = ""
    suffix: str = "py"
    """Of the files in `assets/export` that hold its helpers."""

    def value(self, given: object) -> str:
        if isinstance(given, Code):
            return given
        if isinstance(given, list):
            return f"[{', '.join(map(self.value, given))}]"
        if isinstance(given, dict):
            return "{" + ", ".join(f"{json.dumps(key)}: {self.value(one)}" for key, one in given.items()) + "}"
        return repr(given) if self.is_python and isinstance(given, bool) else json.dumps(given)

    def call(self, on: str, method: str, *given: object, **options: object) -> Code:
        written = [*map(self.value, given)]
        if self.is_python:
            written += [f"{key}={self.value(one)}" for key, one in options.items()]
        elif options:
            written.append(
                "{ " + ", ".join(f"{to_camel(key)}: {self.value(one)}" for key, one in options.items()) + " }"
            )
        name = method if self.is_python else to_camel(method).replace("Url", "URL")
        return Code(f"{on}{on and '.'}{name}({', '.join(written)})")

    def part(self, on: str, name: str) -> Code:
        return Code(f"{on}.{name}" if self.is_python else self.call(on, name))

    def do(self, code: str) -> str:
        return code if self.is_python else f"await {code};"


LANGUAGES = {
    "pytest": Language(
        True,
        """import os
import re
import time
from urllib.parse import quote, unquote, urljoin

from playwright.sync_api import Browser, Page, Playwright, expect

BASE_URL = os.environ.get("BASE_URL", {base_url})
TIMEOUT_MILLIS = {timeout}
{helpers}

def test_{function}(page: Page, browser: Browser, playwright: Playwright) -> None:
    expect.set_options(timeout=TIMEOUT_MILLIS)
""",
    ),
    "playwright-ts": Language(
        False,
        """import {{ test, expect as plainExpect }} from "@playwright/test";

const BASE_URL = process.env.BASE_URL ?? {base_url};
const expect = plainExpect.configure({{ timeout: {timeout} }});
const escaped = (text: string) => text.replace(/[^\\w\\s]/g, "\\\\$&");
{helpers}
test({title}, async ({{ page, browser, playwright }}) => {{
""",
        "});\n",
        "ts",
    ),
}
