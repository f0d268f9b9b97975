"""Which mock answers, and what a wrong file is told."""

import json
import zipfile

import pytest

from horizon._browsing.egress_policy import EgressPolicy
from horizon._browsing.local_site import LocalSite
from horizon._conditions.har_replay import HarReplay
from horizon._conditions.mocks import Mock, Mocks
from horizon._conditions.state_file import StorageState, read_state, write_state
from horizon._config.file import Config
from horizon._guard.file_roots import FileRoots
from horizon._wire.results import Refusal
from horizon.backends.conditions import InterceptedRequest, MockResponse
from horizon.backends.network import LEFT_OUT, RECODED
from horizon.capture.masking import Masker


def test_a_mock_opens_no_address_that_the_policy_shuts():
    config = Config(policy={"preset": "guarded", "allowed_hosts": ["shop.example", "169.254.169.254"]})
    mocks = Mocks(EgressPolicy("name:a", lambda: config, LocalSite()).is_open, lambda: None)
    mocks.add(Mock({"url_pattern": "*"}, MockResponse(200)))
    urls = "https://shop.example/", "http://shop.example:443/", "https://other.example/", "https://169.254.169.254/"
    assert [bool(mocks.answer(InterceptedRequest("GET", url, []))) for url in urls] == [True, False, False, False]


URL = "https://a.example/q"
JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=any"


def read_har(path):
    return HarReplay(path, FileRoots(Config().policy, path.parent).file)


def har_of(folder, *entries):
    (folder / "a.har").write_text(json.dumps({"log": {"entries": entries}}))
    return read_har(folder / "a.har")


def named(headers):
    return [{"name": name.replace("_", "-"), "value": str(value)} for name, value in headers.items()]


def got(content, status=200, **headers):
    response = {"status": status, "headers": named(headers), "content": content}
    return {"request": {"method": "GET", "url": URL}, "response": response}


def posted(answer, kind, text, length=None, **more):
    request = {"method": "POST", "url": URL, "headers": named({"Content_Length": length} if length else {})}
    sent = {} if text is None else {"postData": {"mimeType": kind, "text": text, **more}}
    return {**got({"text": answer}), "request": request | sent}


def form(boundary, *parts):
    heads = (f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n" for head, value in parts)
    return "".join(heads) + f"--{boundary}--\r\n"


def outcome(har, kind, sent):
    answer = har.answer(
        InterceptedRequest("POST", URL, [("Content-Type", kind)], sent if sent is None else sent.encode())
    )
    return answer and ("failed" if answer.fails else answer.body.decode())


def test_a_request_gets_the_answer_to_what_it_says_and_no_other(tmp_path):
    ask, note, file = 'name="ask"', 'name="note"', 'name="f"; filename="a.txt"'
    har = har_of(
        tmp_path,
        posted("stock", MULTIPART, form("one", (ask, "stock"), (note, ""))),
        posted("price", MULTIPART, form("two", (ask, "price"), (note, ""))),
        posted("file x", MULTIPART, form("one", (file, "x"))),
        posted("file y", MULTIPART, form("one", (file, "y"))),
        posted("by name", MULTIPART, form("one", (file.replace("a.txt", "b.txt"), "")), length=999),
        posted("one", JSON, '{"a": 1, "b": [1, 2]}'),
        posted("true", JSON, '{"a": true, "b": [1, 2]}'),
        posted("ann", JSON, '{"user": "ann", "pin": "*masked*", "as": "Bearer *masked*"}'),
        posted("fields", FORM, "a=x+y&b=%E9&b=2"),
        posted("params", FORM, "", params=[{"name": "c", "value": "3"}]),
        posted("binary", "", "AAE=", _encoding="base64"),
    )
    expected = [
        (MULTIPART, form("other", (note, ""), (ask, "price")), "price"),
        (MULTIPART, form("other", (ask, "stock"), (note, "")), "stock"),
        (MULTIPART, form("one", (ask, "other"), (note, "")), None),
        (MULTIPART, form("other", (file, "y")), "file y"),
        (MULTIPART, form("other", (file, "")), None),
        (MULTIPART, form("other", (file, LEFT_OUT.decode())), "failed"),
        (MULTIPART, form("other", (file.replace("a.txt", "b.txt"), "any")), "by name"),
        (MULTIPART, form("other", (file.replace("a.txt", "c.txt"), LEFT_OUT.decode())), None),
        (JSON, '{"b":[1,2],"a":true}', "true"),
        ("text/plain", '{"b":[1,2],"a":1.0}', "one"),
        (JSON, '{"a":1,"b":[2,1]}', None),
        (JSON, '{"user":"ann","pin":1234,"as":"Bearer abc"}', "ann"),
        (JSON, '{"user":"bob","pin":1234,"as":"Bearer abc"}', None),
        (JSON, "[" * 100_000, None),
        (FORM, "b=%e9&b=2&a=x%20y", "fields"),
        (FORM, "a=x+y&b=%E8&b=2", None),
        (FORM, "a=x+y&b=2", None),
        (FORM, "c=3", "params"),
        ("", "\0\1", "binary"),
        ("", "", None),
        (JSON, None, "failed"),
    ]
    assert [(kind, sent, outcome(har, kind, sent)) for kind, sent, _ in expected] == expected


def test_an_entry_that_lacks_what_was_sent_answers_nothing(tmp_path):
    cut = posted("cut", JSON, '{"a":', comment="Truncated from 9 bytes.")
    har = har_of(tmp_path, posted("upload", "", None, length=500), cut, posted("known", JSON, "{}"))
    assert [outcome(har, JSON, sent) for sent in ("{}", '{"a":1}', "")] == ["known", "failed", None]
    assert (har.usable, har.unusable) == (1, 2)
    assert outcome(har_of(tmp_path, posted("by hand", "", None)), JSON, "{}") == "by hand"


@pytest.mark.parametrize("is_packed", [False, True], ids=["plain", "gzip"])
@pytest.mark.parametrize(
    ("kind", "text", "served"),
    [
        ("text/html; charset=ISO-8859-1", "Größe €", b"Gr\xf6\xdfe \x80"),
        ("text/html", "<meta charset='latin1'>ö\x80", b"<meta charset='latin1'>\xf6\x80"),
        ("text/html; charset=Shift_JIS", "日①", b"\x93\xfa\x87@"),
        ("text/html; charset=Shift_JIS", "\x93\xfa\x87@", b"\x93\xfa\x87@"),
        ("text/html; charset=utf-8", "ö", "ö".encode()),
    ],
)
def test_a_text_is_served_in_its_own_encoding(tmp_path, kind, text, served, is_packed):
    headers = {"Content_Encoding": "gzip"} if is_packed else {"Content_Length": len(served)}
    har = har_of(
        tmp_path, got({"text": text, "comment": f"Not the real body. {RECODED}"}, Content_Type=kind, **headers)
    )
    assert har.answer(InterceptedRequest("GET", URL, [])) == MockResponse(200, [("Content-Type", kind)], served)


def test_bodies_are_read_from_beside_the_har_or_from_its_zip(tmp_path):
    entries = [got({"_file": "page.html", "size": -1}), posted("sent", JSON, "", _file="sent.json")]
    files = {"page.html": b"\xffpage", "sent.json": b"[1]", "a.har": json.dumps({"log": {"entries": entries}}).encode()}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            (tmp_path / name).write_bytes(content)
    for har in (read_har(tmp_path / "a.har"), read_har(tmp_path / "a.zip")):
        assert har.answer(InterceptedRequest("GET", URL, [])).body == b"\xffpage"
        assert [outcome(har, JSON, sent) for sent in ("[1]", "[2]")] == ["sent", None]


@pytest.mark.parametrize("name", ["../private.txt", "{outside}", "link"])
def test_a_har_reaches_no_file_outside_the_roots(tmp_path, name):
    (outside := tmp_path / "private.txt").write_text("hush")
    (project := tmp_path / "project").mkdir()
    (project / "link").symlink_to(outside)
    with pytest.raises(Refusal, match=r"entry 1 .*_file lies elsewhere") as refused:
        har_of(project, got({"_file": name.format(outside=outside)}))
    assert refused.value.code == "file_not_allowed"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"request": got({})["request"]}, "response: required"),
        ("hush", "must be an object"),
        (got({}, status="hush"), "response.status: .*integer"),
        (got({"text": "hush!", "encoding": "base64"}), "response.content.text is not valid base64"),
        (got({"_file": "hush"}), "response.content._file names no file"),
    ],
)
def test_a_bad_entry_is_named_with_its_fault(tmp_path, entry, words):
    with pytest.raises(Refusal, match=rf"a.har, entry 2 \(log.entries\[1\]\): .*{words}") as refused:
        har_of(tmp_path, got({"text": "half of a pair: \ud83d"}), entry)
    assert "hush" not in str(refused.value)


def test_a_body_that_the_file_lacks_is_not_served_as_empty(tmp_path):
    lacking = [got({"size": -1}), got({"text": ""}, Content_Length=5), got({"size": 0}) | {"_unfinished": True}]
    har = har_of(tmp_path, *lacking, got({"size": -1}, status=204), got({"size": -1}, Content_Length=0))
    assert (har.unusable, har.usable) == (3, 2)


def test_a_har_of_devtools_answers_by_what_was_sent(tmp_path):
    def entry(sent, status, **content):
        headers = [{"name": name, "value": "gzip"} for name in (":status", "content-encoding", "x-kept")]
        request = {"method": "POST", "url": "https://a.example/q?b=2&a=1", "postData": {"text": sent}}
        return {"request": request, "response": {"status": status, "headers": headers, "content": content}}

    entries = [entry("x", 200, text="X"), entry("y", 304, text="WQ==", encoding="base64"), entry("z", 200, size=9)]
    (path := tmp_path / "a.har").write_text(json.dumps({"log": {"entries": entries}}), encoding="utf-8-sig")
    har = read_har(path)
    assert har.answer(InterceptedRequest("POST", "https://a.example/q?a=1&b=2", [], b"y")) == MockResponse(
        200, [("x-kept", "gzip")], b"Y"
    )
    assert (har.unusable, har.has("POST", "https://a.example/q?a=3&b=2")) == (1, False)


@pytest.mark.parametrize(
    ("read", "content", "words"),
    [
        (read_har, "{\n]", "line 2"),
        (read_har, "[]", "no HAR"),
        (read_har, '{"log": {"entries": []}}', "include_http_bodies"),
        (read_state, '{"cookies": [{"name": "a", "value": "hush"}]}', "cookies.0.domain: required"),
        (read_state, "sid=hush", "Invalid JSON"),
        (lambda path: write_state(path, StorageState()), '{"name": "my package"}', "no storage state"),
    ],
)
def test_a_wrong_file_names_the_cause_and_is_left_alone(tmp_path, read, content, words):
    (path := tmp_path / "given.json").write_text(content)
    with pytest.raises(Refusal, match=words) as refused:
        read(path)
    assert "hush" not in str(refused.value) and path.read_text() == content


def test_a_har_with_masked_personal_numbers_still_matches(tmp_path):
    url, body = "https://a.example/accounts/GB82WEST12345698765432/pay", '{"card":4111111111111111}'
    entry = posted("Paid", JSON, Masker().text(body, set()))
    entry["request"]["url"] = Masker().text(url, set())
    assert "4111" not in str(entry) and "WEST" not in str(entry)
    har, headers = har_of(tmp_path, entry), [("Content-Type", JSON)]
    assert har.answer(InterceptedRequest("POST", url, headers, body.encode())).body == b"Paid"
    assert har.answer(InterceptedRequest("POST", f"{url}/twice", headers, body.encode())) is None
