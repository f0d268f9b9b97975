import json
import tracemalloc

import pytest

from horizon.backends import network
from horizon.capture import record_log
from horizon.capture.exchanges import Exchanges
from horizon.capture.files import reserve
from horizon.capture.har import write_har
from horizon.capture.masking import Masker
from horizon.capture.network_log import CaptureSettings, NetworkLog, WatchProgress
from horizon.capture.wildcards import matches
from tests.support.records import har_entries, records

URL = "ws://shop.example/feed"


@pytest.fixture
async def capture(tmp_path):
    capture = NetworkLog(tmp_path / "c1.ndjson", CaptureSettings(), network.Coverage("", "", ""), Masker(), "c1")
    capture.add(network.SocketCreated("w1", URL))
    await capture.log.flush()
    return capture


async def watched(capture, after, most=10):
    reading = WatchProgress(after, lambda _: True, lambda record: record, most, 10**6)
    await capture.watch(reading, 0)
    return reading


def test_patterns_match_anywhere():
    assert [matches([pattern], URL) for pattern in ("shop", "*.example/f*", "feed*shop", "s.op")] == [1, 1, 0, 0]


async def test_a_full_queue_leaves_a_gap_that_is_counted_everywhere(capture, monkeypatch, tmp_path):
    monkeypatch.setattr(record_log, "_MOST_QUEUED_BYTES", 2_500)
    for number in range(5):
        capture.add(network.MessageReceived("w1", URL, str(number)))
    await capture.log.flush()
    await capture.close()
    assert [record["sequence"] for record in records(capture.path)] == [1, 2, 3, 4, 8]
    assert (capture.status()["records_dropped"], (await watched(capture, 0)).gaps) == (3, [[5, 7]])
    write_har(Exchanges.of(capture.path), tmp_path / "c1.har")
    assert "3 records" in json.loads((tmp_path / "c1.har").read_bytes())["log"]["comment"]


async def test_a_file_that_cannot_be_written_is_reported(capture):
    capture.path.unlink()
    for _ in range(2):
        capture.add(network.MessageReceived("w1", URL, "lost"))
        await capture.log.flush()
    status = capture.status()
    assert (status["writer_failed"], status["records_dropped"], status["records_written"]) == (True, 2, 2)
    assert (await watched(capture, 2)).gaps == [[3, 4]]


async def test_a_watch_resumes_anywhere_in_a_long_file(capture):
    for number in range(3, 600):
        capture.add(network.MessageReceived("w1", URL, f"{number:<2000}\ud800"))
        if number % 50 == 0:
            await capture.log.flush()
    await capture.close()
    for after in (2, 49, 50, 51, 350, 598):
        reading = await watched(capture, after, most=1)
        assert (int(reading.records[0]["payload"][:9]), reading.sequence, reading.gaps) == (after + 1, after + 1, [])


async def test_the_table_follows_the_file_and_waits_for_half_a_line(capture):
    table = Exchanges(capture.path)
    assert table.catch_up()
    [row] = table.rows
    capture.add(network.SocketOpened("w1", URL))
    for text in "abc":
        capture.add(network.MessageSent("w1", URL, text))
    await capture.log.flush()
    with capture.path.open("ab") as file:
        file.write(b'{"sequence":')
    assert (table.catch_up(), table.catch_up()) == (True, False)
    assert (row.state, row.status, row.frame_count, row.size) == ("open", 101, 3, 3)
    assert [frame["payload"] for frame in table.frames(row, 1, 5)] == ["b", "c"]
    assert list(table.details(row)) == ["websocket_created", "websocket_opened"]


async def test_an_export_does_not_hold_the_capture_in_memory(capture, tmp_path):
    for _ in range(200):
        capture.add(network.MessageReceived("w1", URL, "x" * 50_000))
    await capture.close()
    tracemalloc.start()
    write_har(Exchanges.of(capture.path), tmp_path / "c1.har")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < capture.path.stat().st_size / 5
    assert len(har_entries(tmp_path / "c1.har")[0]["_webSocketMessages"]) == 200


@pytest.mark.parametrize(
    ("kind", "content", "mark"),
    [
        ("application/pdf", b"<!doctype html><embed>", "body_substituted"),
        ("application/pdf", b"", "body_unavailable"),
        ("application/pdf", b"%PDF-1.4", None),
        ("text/plain", "Latin-1é".encode(), "body_substituted"),
        ("text/html", b"<html>ok", None),
    ],
)
def test_a_body_is_judged_by_its_headers(kind, content, mark):
    answer = network.HttpResponse("r1", URL, 200, "OK", "", [("Content-Type", kind), ("Content-Length", "8")])
    body = network.judged_body(answer, "GET", content)
    assert [name for name in ("body_substituted", "body_unavailable") if getattr(body, name)] == [mark] * bool(mark)


@pytest.mark.parametrize(("name", "second"), [("a.tar.gz", "a-2.tar.gz"), ("v1.2.txt", "v1.2-2.txt"), ("a", "a-2")])
def test_a_name_that_is_taken_is_numbered_before_its_suffix(tmp_path, name, second):
    assert [reserve(tmp_path, name).name for _ in range(2)] == [name, second]
