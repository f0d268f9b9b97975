import re

import pytest
from pydantic.alias_generators import to_camel

from horizon import assets
from horizon._page.script_api import ElementScript, FrameScript, StandaloneScript


def keys_of(module, name):
    """Of an object literal, whose members start a line or stand in a list."""
    body = re.search(rf"const {name} = {{\n(.*?)\n}};", assets.text(f"page/{module}.js"), re.DOTALL)[1]
    lists = ",".join(re.findall(r"^  (\w+,[\w, ]*)$", body, re.MULTILINE))
    return {*re.findall(r"^  (?:async )?(\w+)[(:]", body, re.MULTILINE), *re.findall(r"\w+", lists)}


@pytest.mark.parametrize(
    ("protocols", "objects", "for_backends"),
    [
        (
            [FrameScript, ElementScript],
            {
                "api": "methods",
                "widgets/option_lists": "listMethods",
                "person/live_view": "personMethods",
                "person/notes": "commentMethods",
                "person/find_in_page": "matchMethods",
                "approvals/agent_scripts": "scriptMethods",
                "inspect/page_checks": "checkMethods",
                "storage/web_storage": "storageMethods",
            },
            {"adoptRoot"},
        ),
        ([StandaloneScript], {"standalone_api": "visitMethods"}, {"reveal"}),
    ],
)
def test_the_facade_has_exactly_the_scripts_methods(protocols, objects, for_backends):
    typed = {to_camel(name) for protocol in protocols for name in vars(protocol) if not name.startswith("_")}
    assert typed | for_backends == set().union(*(keys_of(*one) for one in objects.items()))
