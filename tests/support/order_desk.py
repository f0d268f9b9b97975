"""A back office behind a sign-in. Its `orders` are the truth by which a flow is judged."""

import asyncio
import html
import threading

from aiohttp import web

_FORM = """<h1>New order</h1>{error}<form method=post enctype=multipart/form-data>
<label>Number <input name=number></label><label>Status <select name=status><option>New<option>Paid</select></label>
<label><input type=checkbox name=urgent> Mark as urgent</label>
<label><input type=radio name=size value=S checked> S</label><label><input type=radio name=size value=L> L</label>
<label>Scan <input type=file name=scan></label><button>Save</button></form>"""
_SAVED = """<h1>Order saved</h1><p role=status>Order {number} was saved.</p><p>{scan}</p>
<dl><dt>Size<dd>{size}<dt>Receipt number<dd><a href="?receipt={receipt}">R{receipt}</a></dl>
<a href="?receipt={receipt}">Get the receipt</a>"""
_SIGN_IN = "<h1>Sign in</h1><label>Password <input type=password></label><button>Sign in</button>"


class OrderDesk:
    def __init__(self, site):
        self.orders = []
        self.session = "one"
        self.stalls_at, self.has_stalled = None, threading.Event()
        """The order with this number is kept, but never answered."""
        self.url = site.route(self._answer)
        self.sign_in_url = f"{self.url}?sign_in"

    async def _answer(self, request):
        if "sign_in" in request.query:
            return _page("<h1>Welcome</h1>", {"Set-Cookie": f"desk={self.session}; Max-Age=3600; Path={request.path}"})
        if request.cookies.get("desk") != self.session:
            return _page(_SIGN_IN)
        if receipt := request.query.get("receipt"):
            return web.Response(
                text=f"Receipt {receipt}", headers={"Content-Disposition": "attachment; filename=r.txt"}
            )
        if request.method == "GET":
            return _page(_FORM.format(error=""))
        form = await request.post()
        number, scan = form["number"], getattr(form.get("scan"), "filename", "")
        if any(order[0] == number for order in self.orders):
            return _page(_FORM.format(error="<p role=alert>That number already exists.</p>"))
        self.orders.append((number, form["status"], "urgent" in form, form["size"], scan))
        if number == self.stalls_at:
            self.has_stalled.set()
            await asyncio.sleep(60)
        return _page(_SAVED.format(number=html.escape(number), scan=scan, size=form["size"], receipt=len(self.orders)))

    def record(self, driver, project):
        """Signs in, enters an order, and saves that as a flow. Returns the flow's path."""
        for name in ("first", "second"):
            (project / "scans").mkdir(exist_ok=True)
            (project / f"scans/{name}.txt").write_text(name)
        driver.go(self.sign_in_url)
        driver.go(self.url)
        driver.must("flow", operation="start")
        steps = """fill("Number", "A-1"); select("Status", "Paid"); click("Mark as urgent"); click("L")
act(action="set_files", name="Scan", files=["scans/first.txt"]); click("Save")"""
        assert driver.must("script", code=steps)["state"] == "done"
        driver.must("flow", operation="output", name="receipt", ref=driver.ref("R1"))
        given = ["number=A-1", "status=Paid", "urgent=true", "size=L", "scan=scans/first.txt"]
        return driver.must("flow", operation="save", path=f"{driver.panel_id}.toml", parameters=given)["path"]


def _page(markup, headers=None):
    return web.Response(text=markup, content_type="text/html", headers=headers)
