import contextlib
import sqlite3

import pytest

from horizon._history import audit
from horizon._history.audit import Audit, AuditError
from horizon._history.record import StepRecord


@contextlib.asynccontextmanager
async def opened(path):
    log = Audit(path)
    await log.open()
    yield log
    await log.close()


async def test_ids_and_events_outlast_a_restart(tmp_path):
    async with opened(tmp_path / "audit") as log:
        closed, lost = await log.new_panel_id("shop"), await log.new_panel_id("shop")
        await log.mark_closed(closed)
        log.record(StepRecord("shop", lost, "person", "", "hand_back", {"note": "\ud83d"}, number=1))
    async with opened(tmp_path / "audit") as log:
        assert await log.new_panel_id("shop") not in (closed, lost)
        fates = [await log.fate_of("shop", panel_id) for panel_id in (closed, lost, "p01", "x1", "")]
        assert fates == ["closed", "lost", None, None, None]
        assert await log.fate_of("other", lost) is None and await log.events("other", lost, 0, 9) == []
        assert [event["action"] for event in await log.events("shop", lost, 0, 9)] == ["hand_back"]


async def test_the_oldest_events_make_way(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "MOST_EVENTS", 10)
    async with opened(tmp_path / "audit") as log:
        for number in range(1, 1001):
            log.record(StepRecord("shop", "p1", "agent", "Ada", "browser_act", number=number))
        assert [event["event_id"] for event in await log.events("shop", "p1", 0, 1000)] == list(range(991, 1001))


async def test_a_damaged_file_is_set_aside(tmp_path):
    (tmp_path / "audit.sqlite3").write_bytes(b"not a database" * 100)
    async with opened(tmp_path / "audit.sqlite3") as log:
        assert await log.new_panel_id("shop") != "p1"
    assert [file.read_bytes() for file in tmp_path.glob("audit.damaged-*")] == [b"not a database" * 100]


async def test_a_newer_format_is_left_alone(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "audit")) as database:
        database.execute(f"PRAGMA user_version = {audit.FORMAT + 1}")
    with pytest.raises(AuditError, match="newer Horizon"):
        await Audit(tmp_path / "audit").open()


async def test_entries_wait_for_room_on_a_full_disk_and_a_loss_is_noted(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "MOST_WAITING", 2)
    async with opened(tmp_path / "audit") as log:
        await log._first_row("PRAGMA max_page_count = 1")
        for number in range(1, 6):
            log.record(StepRecord("shop", "p1", "agent", "Ada", "browser_act", {"a": "a" * 9000}, number=number))
        await log._first_row("PRAGMA max_page_count = 1000")
    async with opened(tmp_path / "audit") as log:
        *lost, fourth, fifth = await log.events("shop", "p1", 0, 9)
    assert {event["action"] for event in lost} == {"entries_lost"}
    assert sum(event["details"]["count"] for event in lost) == 3
    assert [(event["event_id"], event["action"]) for event in (fourth, fifth)] == [
        (4, "browser_act"),
        (5, "browser_act"),
    ]
