"""The Python facade of the page scripts names exactly the methods that they have."""

import posixpath
import re

import pytest
from pydantic.alias_generators import to_camel

from horizon import assets
from horizon._conditions.storage import DatabaseScript
from horizon._page.script_api import ElementScript, FrameScript, StandaloneScript


def methods_of(module, table=r"\w*[mM]ethods"):
    """The keys of a module's table of methods, with those of the imported tables that are spread into it."""
    source = assets.text(f"page/{module}.js")
    body = re.search(rf"const {table} = {{\n(.*?)\n}};", source, re.DOTALL)[1]
    found = {*re.findall(r"^  (?:async )?(\w+)[(:,]", body, re.MULTILINE)}
    for spread in re.findall(r"^  \.\.\.(\w+),", body, re.MULTILINE):
        imported = re.search(rf'\b{spread}\b[^}}]*}} from "(.+)\.js"', source)[1]
        found |= methods_of(posixpath.normpath(f"{module}/../{imported}"), spread)
    return found


@pytest.mark.parametrize(
    ("protocols", "entries", "for_backends"),
    [
        ([FrameScript, ElementScript, DatabaseScript], ["api", "rare_methods"], {"adoptRoot"}),
        ([StandaloneScript], ["standalone_api"], {"reveal"}),
    ],
)
def test_the_facade_has_exactly_the_scripts_methods(protocols, entries, for_backends):
    typed = {to_camel(name) for protocol in protocols for name in vars(protocol) if not name.startswith("_")}
    assert typed | for_backends == {name for entry in entries for name in methods_of(entry)}
