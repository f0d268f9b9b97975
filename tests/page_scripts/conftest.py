"""The `table` fixture, which runs a page script over many pieces of markup. test_example.py shows its use."""

import asyncio
import contextlib
import functools
import json
from pathlib import Path
from unittest import mock

import pytest

from horizon import assets
from horizon._page.bundle import CHANNEL, SCRIPT_NAME, page_scripts
from horizon.assets.bundler import bundle
from horizon.backends.contract import PageScripts, Size
from horizon.backends.events import Loaded
from horizon.capture.secret_names import FIELD_PATTERNS
from tests.support.engines import bare_engine

_RUN_CASES = (Path(__file__).parent / "run_cases.js").read_text("utf-8")
# In the library's place stands a function that runs whatever it is sent.
_SCRIPTS = PageScripts(probe=page_scripts().probe, library="(source) => (0, eval)(source)")


def _bundled(module):
    """As if the source `module` were a file in assets/page."""
    read = assets.text
    source = f'import {{ ask }} from "./dom/probe_channel.js";\nexport const hearProbe = () => ask("nodes");\n{module}'
    with mock.patch.object(assets, "text", lambda name: source if name == "page/table.js" else read(name)):
        return bundle(
            "page/table", SECRET_FIELD_NAMES=FIELD_PATTERNS, CHANNEL=CHANNEL, LATE=False, SCRIPT_NAME=SCRIPT_NAME
        )


async def _run_in_new_page(tab, url, script):
    loaded = asyncio.Event()
    tab.emit = lambda event: event == Loaded("load") and loaded.set()
    async with asyncio.timeout(60):
        await tab.navigate(url)
        await loaded.wait()
        return json.loads(await tab.call(None, script))


@pytest.fixture(scope="package")
def _run_script(site):
    """Each engine starts when it is first needed, and keeps one tab."""
    url, engines = site.page("<body>"), contextlib.AsyncExitStack()

    async def open_tab(backend):
        engine = await engines.enter_async_context(bare_engine(backend, scripts=_SCRIPTS))
        return await (await engine.open_context()).open_tab(Size(1280, 800))

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        tab_of = functools.cache(lambda backend: runner.run(open_tab(backend)))
        yield lambda backend, script: runner.run(_run_in_new_page(tab_of(backend), url, script))
        runner.run(engines.aclose())


@pytest.fixture
def table(_run_script, backend):
    def check(module, cases, read=lambda result: result):
        __tracebackhide__ = True
        assert cases, "The table is empty."
        inputs = json.dumps([case[:-1] for case in cases])
        results = _run_script(backend, f"{_RUN_CASES}\nrunCases(() => {_bundled(module)}, {inputs})")
        results = [one if isinstance(one, dict) and "thrown" in one else read(one) for one in results]
        failures = [
            f"{' '.join(map(str, given))}\n  expected: {expected!r}\n  actual:   {actual!r}"
            for (*given, expected), actual in zip(cases, results, strict=True)
            if actual != expected
        ]
        if failures:
            pytest.fail("\n".join([f"{len(failures)} of {len(cases)} cases fail on {backend}:", *failures]))

    return check
