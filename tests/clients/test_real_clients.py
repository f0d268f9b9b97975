"""Claude Code, Codex and Gemini CLI against a mock model. They run only when asked for: see docs/clients.md."""

import os
import shutil
import subprocess

import pytest
from aiohttp import web

from tests.clients.mock_model import MockModel
from tests.clients.programs import PROGRAMS, run_client

pytestmark = pytest.mark.skipif(not os.environ.get("HORIZON_TEST_CLIENTS"), reason="HORIZON_TEST_CLIENTS is not set")
NAMES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
SHOP = """<form method=post enctype=multipart/form-data action="{action}">
    <label>Note <input name=note></label><label>Photo <input name=photo type=file></label>
    <button>Send</button></form>"""
CHECKOUT = '<form method=post action="{action}"><p>Total: $40.00<button>Place order</button></form>'


@pytest.mark.parametrize("client", PROGRAMS)
def test_a_client_does_a_job_with_the_printed_set_up(own_app, site, tmp_path, client):
    async def receive(request):
        form = await request.post()
        received.append({name: one if isinstance(one, str) else one.file.read() for name, one in form.items()})
        return web.Response(text="<h1>Thank you</h1>", content_type="text/html")

    assert shutil.which(client), f"{client} is not on the PATH."
    received, action, folder = [], site.route(receive), own_app.project / "src"
    subprocess.run(["git", "init", "-q", own_app.project], check=True)
    folder.mkdir()
    (own_app.project / "photo.txt").write_text("of the repository")
    (folder / "photo.txt").write_text("of its subfolder")
    own_app.configure("[policy]\napprove_loopback = true")
    panel = {"panel_id": None}
    steps = [
        {"action": "fill", "name": "Note", "value": client, "ref": ""},
        {"action": "set_files", "name": "Photo", "files": ["photo.txt"]},
        {"action": "click", "name": "Send", "row": ""},
    ]
    model = MockModel(
        [
            ("browser_create", {"url": site.page(SHOP.format(action=action)), "profile": ""}),
            ("browser_act", panel | {"steps": steps}),
            ("browser_navigate", panel | {"url": site.page(CHECKOUT.format(action=action))}),
            ("browser_act", panel | {"action": "click", "name": "Place order"}),
            ("browser_navigate", panel | {"url": site.page("".join(f"<p>Line number {one}" for one in range(3000)))}),
            ("browser_snapshot", panel | {"full": True}),
            ("browser_list", {}),
        ]
    )
    printed = own_app.run("connect", client, "--no-skill").stdout
    run_client(client, printed, model, site, tmp_path / "empty home", folder)

    # No person was there to approve the order.
    assert received == [{"note": client, "photo": b"of the repository"}], model.replies
    _, _, _, order, _, long_page, listed = model.replies
    assert "approval_required" in order
    assert "cursor" in long_page and "</untrusted-page" in long_page and "tokens truncated" not in long_page
    assert f'"owner":"{NAMES[client]}"' in listed
