"""What live regions said, and no longer show."""


def test_a_script_that_stops_is_not_told_an_earlier_announcement_again(browse):
    page = browse("""<div id=s role=status></div><form><input aria-label=Name required><button>Send</button></form>
        <button onclick="s.innerText = 'Saved'">Save</button>""")
    assert page.must("script", code="click('Save')")["state"] == "done"
    page.value("s.innerText = ''")
    page.snapshot()
    stopped = page.must("script", code="click('Send')")
    assert stopped["reason"] == "rejected"
    assert "announced" not in stopped["page"]
