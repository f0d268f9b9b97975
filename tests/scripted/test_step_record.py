"""One record of a step, and what each recorder makes of it."""

import json

from tests.support.scripted import Control


def save(tab):
    tab.request("https://shop.example/save", 200)
    tab.say("Saved")


async def test_the_audit_the_activity_and_the_journal_tell_of_the_same_step(stage):
    await stage.show(Control("button", "Save", save))
    await stage.click("Save")
    action, call = stage.records[-2:]
    assert call.parts == [action] and '"Saved"' in call.diff
    assert (action.name, action.subject, action.outcome) == ("Ada", ("button", "Save", "e1"), "verified")
    assert [request.url for request in action.requests] == ["https://shop.example/save"]

    entry = (await stage.audit())[-1]
    assert (entry["event_id"], entry["outcome"], entry["details"]["action"]) == (call.number, "verified", "click")
    assert "Save" not in json.dumps(entry)

    shown = stage.app.activity.entries[-1]
    assert (shown.caption, shown.verdict) == ("Clicked “Save”", "verified") and shown.diff.endswith('+"Saved"')

    await stage.panel.recording.flush()
    note = json.loads((stage.panel.folder / "logs/steps.ndjson").read_text().splitlines()[-1])
    assert (note["event_id"], note["parts"][0]["target"]["name"]) == (call.number, "Save")


async def test_a_refused_step_has_its_record(stage):
    await stage.show(Control("button", "Save", refusal="element_disabled"))
    await stage.call("act", action="click", ref="e1")
    assert [record.outcome for record in stage.records[-2:]] == ["element_disabled"] * 2
    assert stage.app.activity.entries[-1].caption == "Could not click “Save”"
