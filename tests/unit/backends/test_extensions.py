import json

import pytest

from horizon.backends.contract import BackendError, BrowserUnavailable, Extension
from horizon.backends.extensions import load_all, read_extension

BARE = {"manifest_version": 3, "name": "Tiny // no comment", "version": "1"}


@pytest.mark.parametrize(
    ("more", "made_for"),
    [
        ({}, None),
        ({"background": {"service_worker": "a.js", "scripts": ["a.js"]}}, None),
        ({"background": {"service_worker": "a.js"}}, "chromium"),
        ({"manifest_version": 2, "minimum_chrome_version": "93"}, "chromium"),
        ({"background": {"scripts": ["a.js"]}}, "firefox"),
        ({"manifest_version": 2}, "firefox"),
    ],
)
def test_a_manifest_tells_its_engine(tmp_path, more, made_for):
    (tmp_path / "manifest.json").write_text(f"// A comment\n{json.dumps(BARE | more)} /* and another */")
    assert read_extension(tmp_path) == (tmp_path.resolve(), made_for)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (None, "no folder with a manifest.json"),
        ("{", "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        ('{"name": "A web app"}', "no extension's manifest"),
        (json.dumps(BARE | {"permissions": ["proxy"]}), "go round the policy"),
        (json.dumps(BARE | {"optional_permissions": ["proxy"]}), "go round the policy"),
    ],
)
def test_a_bad_folder_is_named_with_its_fault(tmp_path, text, fault):
    if text:
        (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(ValueError, match=fault) as raised:
        read_extension(tmp_path)
    assert str(tmp_path) in str(raised.value)


async def test_only_one_for_the_other_engine_may_fail_to_load(tmp_path):
    async def load(folder):
        raise BackendError(f"No icon in {folder.name}")

    listed = [Extension(tmp_path / "theirs", "firefox"), Extension(tmp_path / "anyones", None)]
    with pytest.raises(BrowserUnavailable, match="No icon in anyones"):
        await load_all(listed, "chromium", load)
