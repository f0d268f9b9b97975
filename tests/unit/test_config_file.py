from pathlib import Path

import pytest

from horizon._config.file import Config, ConfigError, load_config

CLEAN = '[browser]\nchromium_path = "~/My Programs/chromé"\n'


@pytest.fixture
def load(tmp_path):
    def loading(content):
        (tmp_path / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(tmp_path / "config.toml")

    return loading


def test_no_file_and_an_empty_one_give_the_defaults(tmp_path, load):
    assert load_config(tmp_path / "none.toml") == load("") == Config()


@pytest.mark.parametrize("saved", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), f"\n\t{CLEAN.strip()} # mine"])
def test_a_file_as_editors_save_it(load, saved):
    assert load(saved).browser.chromium_path == Path.home() / "My Programs/chromé"


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("[browsers]", "browsers: unknown name; did you mean browser?"),
        ('[browser]\nchromium-path = "a"', "browser.chromium-path: unknown name; did you mean chromium_path?"),
        ('backend = "firefox"', "backend: unknown name; it belongs under browser."),
        ('browser = "firefox"', "browser: should be a table"),
        ("[browser]\nchromium_path = 1", "browser.chromium_path: should be a path, as text."),
        ("[browser]\nbackend = “firefox”", "line 2"),
        ('[browser]\nchromium_path = "C:\\Program Files"', "a Windows path in single ones"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("#" * 2**21, "over 1 MiB"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mistake_is_named_with_its_file(load, saved, said):
    with pytest.raises(ConfigError) as raised:
        load(saved)
    assert "config.toml" in str(raised.value) and said in str(raised.value)
