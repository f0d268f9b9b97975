"""The bound on a document's frames, which are slow to make in a browser."""

import json

from tests.support.driver import shown
from tests.support.scripted import Control


async def test_a_snapshot_reads_a_hundred_frames_and_says_that_it_left_out_the_next(stage):
    await stage.show()
    frames, call = [Control("iframe", f"Frame {number}") for number in range(101)], stage.tab.call

    async def child_frame(_, request):
        return str(json.loads(request)["id"])

    async def call_with_frames(frame, request):
        reply = json.loads(await call(frame, request))
        if json.loads(request)["method"] == "walk":
            top = {"lines": [one.row for one in frames], "frames": [one.id for one in frames]}
            reply["value"] |= {"lines": [Control("", "Inside").row], "pdf": ""} if frame else top
        return json.dumps(reply)

    stage.tab.child_frame, stage.tab.call = child_frame, call_with_frames
    snapshot = shown(await stage.call("snapshot", full=True, max_bytes=100_000))
    assert snapshot.count('"Inside"') == 100 and snapshot.endswith("[not read: over 100 frames]")
