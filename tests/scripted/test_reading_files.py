"""browser_read and browser_screenshot on PDFs and text files."""

import asyncio
from pathlib import Path

import pytest

from horizon._core.control import Agent
from horizon._documents import pdf as pdf_module
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS, reading
from horizon.backends import events
from horizon.backends.contract import Download
from tests.support.pdfs import INVOICE, PICTURE, pdf, words
from tests.support.pictures import colour

SECRET = "sesame-4821"


@pytest.fixture
async def use(stage, tmp_path_factory):
    """Writes a file in the project, and gives it to a tool."""
    project = tmp_path_factory.mktemp("project")
    await stage.show()

    async def call(content, name="a.pdf", tool="read", **arguments):
        (project / name).write_bytes(content)
        arguments = {"panel_id": stage.panel.id, "file_path": name, **arguments}
        return await pass_gate(
            stage.app, stage.workspace, Agent("Ada", project=project), TOOLS[f"browser_{tool}"], arguments
        )

    return call


async def test_a_pdf_is_read_by_pages_with_each_amount_beside_its_label(use):
    read = await use(INVOICE)
    assert read["page_count"] == 2
    first, second = read["page"]["text"].split("\n[Page 2 of 2 ")
    assert first == "[Page 1 of 2]\nNet  1,000.00\nTotal  1,234.50"
    assert second.startswith("has no text")
    chosen = await use(pdf(words("One"), words("Two"), "", words("Four")), "no suffix", pages="3-9,1")
    assert chosen["page"]["text"] == "[Page 1 of 4]\nOne\n[Page 3 of 4 is blank.]\n[Page 4 of 4]\nFour"


async def test_a_long_pdf_says_how_to_go_on(use):
    text = (await use(pdf(*[words("Words")] * 101)))["page"]["text"]
    assert text.endswith('[Page 100 of 101]\nWords\n[Not read yet: pass pages "101-" to go on.]')


async def test_columns_and_turned_text_keep_their_sense(use):
    cells = [("Text", 50, 700), ("Debit", 200, 700), ("Credit", 400, 700), ("Pay", 50, 680), ("25.00", 400, 680)]
    prose = [
        words(f"{side} side has this many words", x, 700 - 15 * row)
        for side, x in (("Left", 50), ("Right", 320))
        for row in range(6)
    ]
    turned = "0 1 -1 0 780 0 cm " + words("Net") + words("Total", y=680) + words("10", 400) + words("12", 400, 680)
    lines = (await use(pdf("".join(words(*cell) for cell in cells), "".join(prose), turned)))["page"]["text"].split(
        "\n"
    )
    assert lines[2].index("25.00") == lines[1].index("Credit")
    assert [line.split()[0] for line in lines[4:16]] == ["Left"] * 6 + ["Right"] * 6
    assert lines[17:] == ["Net  10", "Total  12"]


async def test_words_that_run_from_right_to_left_keep_their_order(use):
    def line(text, x=50, y=700):
        return words(text, x, y, "H")

    pages = {
        line("FE DC BA"): "AB CD EF",
        line("BA", 90) + line("x", 90, 600) + line("DC", 70): "AB CD\nx",
        line("FE FE 120 new york DC BA BA"): "AB AB CD new york 120 EF EF",
        line("the name DC BA is here"): "the name AB CD is here",
    }
    text = (await use(pdf(*pages)))["page"]["text"].translate({0x5D0 + at: 65 + at for at in range(6)})
    assert text == "\n".join(f"[Page {at} of 4]\n{one}" for at, one in enumerate(pages.values(), 1))


async def test_each_unreadable_file_has_its_own_answer(use):
    for name, content, reason in [
        ("scan.pdf", pdf(PICTURE), "no_text"),
        ("locked.pdf", pdf(words("Hi"), locked=True), "password"),
        ("cut.pdf", INVOICE[:300], "broken"),
        ("sign-in.pdf", b"<h1>Sign in</h1>", "not_pdf"),
        ("book.xlsx", b"PK\3\4", "spreadsheet"),
        ("photo.png", b"\x89PNG", "picture"),
        ("data.bin", b"abc\0\0\0defgh", "other_kind"),
    ]:
        refused = await use(content, name)
        assert (refused["error"]["code"], refused["reason"]) == ("unreadable_file", reason), name
    assert "its last is page 2" in (await use(INVOICE, pages="3"))["error"]["message"]
    for pages in ("0", "3-1", "one"):
        assert "counts from 1" in (await use(INVOICE, pages=pages))["error"]["message"]
    assert "Only a PDF has pages" in (await use(b"a,b", "a.csv", pages="1"))["error"]["message"]
    for tool in ("read", "screenshot"):
        assert (await use(INVOICE, ".hidden.pdf", tool))["error"]["code"] == "file_not_allowed"


@pytest.mark.parametrize(("limit", "word"), [("_SECONDS", "time"), ("_MOST_MEMORY", "memory"), ("LARGEST_PDF", "MB")])
async def test_a_pdf_is_read_within_bounds(use, monkeypatch, limit, word):
    monkeypatch.setattr(pdf_module, limit, 0)
    error = (await use(INVOICE))["error"]
    assert error["code"] == "limit_reached" and word in error["message"]


async def test_text_is_decoded_redacted_and_paged(stage, use):
    stage.workspace.redactors.typed_by_person.note("field", SECRET)
    rows = [f"Café {number},{SECRET}" for number in range(60)]
    parts = [await use("\r\n".join(rows).encode("utf-16"), "a.csv", max_bytes=500)]
    while "cursor" in parts[-1]:
        parts.append(await stage.call("read", cursor=parts[-1]["cursor"], max_bytes=500))
    assert len(parts) > 1
    text = "\n".join(part["page"]["text"] for part in parts)
    assert SECRET not in text
    assert [line.partition(",")[0] for line in text.split("\n")] == [f"Café {number}" for number in range(60)]


class _Slow(Download):
    url, suggested_name = "https://shop.example/rows", "rows.csv"

    def __init__(self):
        self.file = asyncio.Future()

    async def finished(self):
        return await self.file

    async def cancel(self):
        self.file.cancel()


async def test_a_download_is_read_once_it_is_whole(stage, tmp_path, monkeypatch):
    await stage.show()
    for download in (first := _Slow(), _Slow()):
        stage.tab.emit(events.DownloadStarted(download))
    with monkeypatch.context() as patched:
        patched.setattr(reading, "_DOWNLOAD_MILLIS", 0)
        assert (await stage.call("read", download_id="d1"))["reason"] == "unfinished"
    await stage.call("downloads", operation="cancel", download_id="d2")
    assert (await stage.call("read", download_id="d2"))["reason"] == "not_downloaded"
    (tmp_path / "part").write_text("a,b\n1,2\n")
    first.file.set_result(tmp_path / "part")
    assert (await stage.call("read", download_id="d1"))["page"]["text"] == "a,b\n1,2"
    path = (await stage.call("downloads", operation="wait", download_id="d1"))["path"]
    assert (await stage.call("read", file_path=path))["page"]["text"] == "a,b\n1,2"


async def test_a_screenshot_draws_a_page_of_a_pdf_unless_that_shows_a_secret(stage, use):
    shot = await use(INVOICE, tool="screenshot", page=2)
    assert (shot["width"], shot["height"], shot["pdf_page"], shot["page_count"]) == (1200, 1600, 2, 2)
    assert colour(Path(shot["path"]).read_bytes(), 5, 5) == (255, 0, 0)
    stage.workspace.redactors.typed_by_person.note("field", SECRET)
    assert (await use(pdf(words(f"Key {SECRET}")), tool="screenshot"))["error"]["code"] == "action_not_allowed"
