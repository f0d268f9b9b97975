"""Which mock answers, and what a wrong file is told."""

import json

import pytest

from horizon._browsing.boundary import Boundary
from horizon._browsing.local_site import LocalSite
from horizon._conditions.har import Har
from horizon._conditions.mocks import Mock, Mocks
from horizon._conditions.storage import State, read_state, write_state
from horizon._config.file import Config
from horizon._wire.results import Refusal
from horizon.backends.conditions import Answer, Asked


def test_a_mock_opens_no_address_that_the_policy_shuts():
    config = Config(policy={"preset": "guarded", "allowed_hosts": ["shop.example", "169.254.169.254"]})
    mocks = Mocks(Boundary("name:a", lambda: config, LocalSite()).is_open, lambda: None)
    mocks.add(Mock({"url_pattern": "*"}, Answer(200)))
    urls = "https://shop.example/", "http://shop.example:443/", "https://other.example/", "https://169.254.169.254/"
    assert [bool(mocks.answer(Asked("GET", url, []))) for url in urls] == [True, False, False, False]


def test_a_har_of_devtools_answers_by_what_was_sent(tmp_path):
    def entry(sent, status, **content):
        headers = [{"name": name, "value": "gzip"} for name in (":status", "content-encoding", "x-kept")]
        request = {"method": "POST", "url": "https://a.example/q?b=2&a=1", "postData": {"text": sent}}
        return {"request": request, "response": {"status": status, "headers": headers, "content": content}}

    entries = [entry("x", 200, text="X"), entry("y", 304, text="WQ==", encoding="base64"), entry("z", 200, size=9)]
    (path := tmp_path / "a.har").write_text(json.dumps({"log": {"entries": entries}}), encoding="utf-8-sig")
    har = Har(path)
    assert har.answer(Asked("POST", "https://a.example/q?a=1&b=2", [], b"y")) == Answer(200, [("x-kept", "gzip")], b"Y")
    assert (har.unusable, har.has("POST", "https://a.example/q?a=3&b=2")) == (1, False)


@pytest.mark.parametrize(
    ("read", "content", "words"),
    [
        (Har, "{\n]", "line 2"),
        (Har, "[]", "no HAR"),
        (Har, '{"log": {"entries": []}}', "include_http_bodies"),
        (read_state, '{"cookies": [{"name": "a", "value": "hush"}]}', "cookies.0.domain: required"),
        (read_state, "sid=hush", "Invalid JSON"),
        (lambda path: write_state(path, State()), '{"name": "my package"}', "no storage state"),
    ],
)
def test_a_wrong_file_names_the_cause_and_is_left_alone(tmp_path, read, content, words):
    (path := tmp_path / "given.json").write_text(content)
    with pytest.raises(Refusal, match=words) as refused:
        read(path)
    assert "hush" not in str(refused.value) and path.read_text() == content
