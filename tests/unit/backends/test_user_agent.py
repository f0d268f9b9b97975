from horizon.backends.chromium.user_agent import UserAgent, in_a_window, recall, remember


def test_edge_loses_both_of_its_marks():
    said = "Mozilla/5.0 HeadlessChrome/150.0.0.0 Safari/537.36 HeadlessEdg/150.0.0.0"
    assert in_a_window(said) == "Mozilla/5.0 Chrome/150.0.0.0 Safari/537.36 Edg/150.0.0.0"


def test_a_note_holds_only_whole_and_for_its_own_program(tmp_path):
    note, known = tmp_path / "note.json", UserAgent("150.1", "Chrome/150", {"platform": "Linux"})
    remember(note, tmp_path / "chrome", known)
    assert (recall(note, tmp_path / "chrome"), recall(note, tmp_path / "edge")) == (known, None)
    note.write_text(note.read_text()[:-5])
    assert recall(note, tmp_path / "chrome") is None
