import sys
from pathlib import Path
from xml.etree import ElementTree

from horizon._cli.flow_junit import write_junit
from horizon._cli.flow_replay import FlowReplay


def test_no_character_breaks_the_file(tmp_path):
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    result = {"error": {"code": "refused", "message": every}, "page": {"title": "Shop \uffff\0\ud800 é😀"}}
    write_junit([FlowReplay(Path("caf\udce9.toml"), None, {}, result=result)], tmp_path / "junit.xml")
    case = ElementTree.parse(tmp_path / "junit.xml").find(".//testcase")
    assert (case.get("name"), case.find("failure").text) == (r"caf\udce9", r'title: "Shop \uffff\u0000\ud800 é😀"')
