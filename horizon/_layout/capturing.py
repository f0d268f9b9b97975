"""Loads a page at each width, takes its picture and measures it."""

from __future__ import annotations

import asyncio
import contextlib
import os
from pathlib import Path

from horizon._config.file import Config, load_config
from horizon._guard.egress import EgressProxy
from horizon._guard.origin_list import ListedOrigins, can_be_listed
from horizon._guard.urls import UrlRefused, checked_url
from horizon._json import Json
from horizon._layout.fonts import Fonts
from horizon._layout.options import LONGEST_SIDE, CaptureOptions, bad_options
from horizon._page.standalone_page import StandalonePage, standalone_engine
from horizon._wire.home import Home
from horizon._wire.results import Refusal, refusing_os_errors
from horizon.backends.contract import BackendError, Box, BrowserUnavailable, Engine, FrameGone, NavigationFailed, Size
from horizon.backends.origins import origin_of
from horizon.capture.files import nearest_existing, save_bytes
from horizon.capture.pictures import png_size

_MOST_PIXELS = 64_000_000
_MOST_LISTED = 200
_SMALLEST_TARGET = 44


def _listed(name: str, items: list[Json], total: int | None = None) -> Json:
    return {name: items[:_MOST_LISTED], f"{name}_total": total or len(items)}


class _Capture:
    def __init__(self, options: CaptureOptions, home: Home, config: Config, engine: Engine) -> None:
        self._options, self._home, self._config, self._engine = options, home, config, engine
        self.doing = "starting the browser"

    def rules(self) -> ListedOrigins:
        return ListedOrigins(self._config.capture.origins, self._config.egress.proxy_for)

    def check_declared(self, url: str) -> None:
        if self.rules().lists(url):
            return
        origin = origin_of(url) or url[:100]
        if can_be_listed(url):
            cure = f'Add it to {self._home.config}:\n\n[capture]\norigins = ["{origin}"]'
        else:
            cure = "Only public and loopback origins can be declared."
        raise Refusal("capture_origin_not_declared", f"{origin} is no declared origin. {cure}")

    async def at(self, width: int, url: str, egress: EgressProxy) -> tuple[bytes, Json]:
        """Each width gets a new context: with a warm cache, the browser would reuse the image of a larger width."""
        rules, size = self.rules(), Size(width, self._options.height)
        listener = await egress.open(rules, rules.note)
        async with StandalonePage.open(self._engine, self._config.browser.chromium_path, listener.port, size) as visit:
            await visit.inspector.hide_scrollbars()
            try:
                self.doing = f"waiting for the page to load at width {width}"
                await visit.go(url)
                png, facts = await self._of_last_document(visit, width)
            except NavigationFailed as error:
                self.check_declared(visit.url)
                private = any(block["code"] == "private_address_refused" for block in rules.blocked)
                if private and not visit.status:
                    raise Refusal("capture_origin_not_declared", f"{url} resolves to a private address.") from None
                raise Refusal("navigation_failed", f"{url} did not load: {rules.unreached or error}.") from None
        return png, facts | _listed("blocked", rules.blocked)

    async def _of_last_document(self, visit: StandalonePage, width: int) -> tuple[bytes, Json]:
        while True:
            self.doing = f"waiting for load, a quiet network and fonts at width {width}"
            await visit.settle()
            documents = visit.documents
            with contextlib.suppress(FrameGone):
                await visit.wake(self._options.max_height)
                if self._options.require_images:
                    await visit.ask_frames(lambda script: script.wake_images())
                await visit.script.fonts_ready()
                await visit.settle()
                self.check_declared(visit.url)
                self.doing = f"taking the picture and its facts at width {width}"
                taken = await self._take(visit, width)
                if documents == visit.documents:
                    return taken

    async def _take(self, visit: StandalonePage, width: int) -> tuple[bytes, Json]:
        options, page = self._options, Size(**await visit.script.extent())
        area = Size(min(page.width, LONGEST_SIDE), min(page.height, options.max_height))
        if area.width * area.height > _MOST_PIXELS:
            raise Refusal(
                "capture_too_large",
                f"At width {width} the picture would be {area.width} by {area.height}, which is over "
                f"{_MOST_PIXELS:,} pixels. Lower --max-height, or mend what overflows.",
            )
        if options.require_images:
            await self._require_images(visit, width)
        facts: Json = {"fonts_measured": False}
        fonts = await Fonts.of(visit) if options.measure or options.require_fonts else None
        if fonts and options.measure:
            targets = await visit.script.small_targets(least=_SMALLEST_TARGET, most=_MOST_LISTED)
            facts = {
                "scroll_width": page.width,
                "horizontal_overflow": page.width > width,
                **_listed("small_targets", **targets),
                **_listed("images", **await visit.script.chosen_images(most=_MOST_LISTED)),
                **_listed("fonts", fonts.faces),
                **_listed("rendered_fonts", fonts.rendered()),
                "fonts_measured": fonts.measured,
                "text_runs_measured": len(fonts.samples),
                "text_runs_total": fonts.runs,
            }
        png = await visit.tab.screenshot(Box(0, 0, *area))
        if fonts:
            await self._require_fonts(visit, fonts, width)
        captured = png_size(png)
        return png, {
            "url": visit.url,
            "status": visit.status,
            "width": width,
            "captured_width": captured.width,
            "page_height": page.height,
            "captured_height": captured.height,
            "clipped": captured.height < page.height or captured.width < page.width,
            **facts,
        }

    async def _require_images(self, visit: StandalonePage, width: int) -> None:
        broken = await visit.script.broken_images(most=_MOST_LISTED)
        for framed in await visit.ask_frames(lambda script: script.broken_images(most=_MOST_LISTED)):
            known = [one for one in framed["items"] if one in broken["items"]]
            broken["items"] = [*dict.fromkeys([*broken["items"], *framed["items"]])][:_MOST_LISTED]
            broken["total"] += framed["total"] - len(known)
        if broken["total"]:
            words = f"At width {width}, {broken['total']} image(s) failed to load or decode:"
            page = _listed("images", **broken)
            raise Refusal("capture_images_failed", "\n  ".join([words, *broken["items"]]), page, width=width)

    async def _require_fonts(self, visit: StandalonePage, fonts: Fonts, width: int) -> None:
        faults = {str(one): await fonts.fault(one, visit) for one in self._options.require_fonts}
        if failed := [{"font": font, "reason": reason} for font, reason in faults.items() if reason]:
            named = ", ".join(f"{one['font']} ({one['reason']})" for one in failed)
            raise Refusal(
                "capture_fonts_failed",
                f"At width {width}, required fonts failed: {named}.",
                _listed("fonts", fonts.faces) | _listed("rendered_fonts", fonts.rendered()),
                width=width,
                failed=failed,
            )


def _usable_folder(given: Path) -> Path:
    folder = Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 - Neither of these raises.
    nearest, is_writable = nearest_existing(folder)
    if not is_writable:
        raise bad_options(f"out: {nearest} is no folder that you can write to.")
    return folder


async def capture_widths(options: CaptureOptions, home: Home) -> list[Json]:
    try:
        config, url = load_config(home.config), checked_url(options.url)
    except UrlRefused:
        raise bad_options("url: write an HTTP or HTTPS address, with no name or password in it.") from None
    folder, engine = _usable_folder(options.out), standalone_engine()
    capture = _Capture(options, home, config, engine)
    capture.check_declared(url)
    egress = EgressProxy()
    try:
        async with asyncio.timeout(options.timeout_seconds):
            # Cut short, a start would leave a process behind. `close` waits for it.
            await asyncio.shield(engine.start(config.browser.chromium_path))
            taken = [await capture.at(width, url, egress) for width in dict.fromkeys(options.widths)]
    except TimeoutError:
        words = f"The budget of {options.timeout_seconds:g} seconds ran out while {capture.doing}. Raise --timeout."
        raise Refusal("capture_timeout", words) from None
    except BrowserUnavailable as error:
        raise Refusal("browser_unavailable", str(error)) from None
    except BackendError as error:
        raise Refusal("capture_failed", f"The browser failed while {capture.doing}: {error}.") from None
    finally:
        await egress.close()
        await engine.close()
    with refusing_os_errors(f"The pictures cannot be saved in {folder}", "capture_failed"):
        return [{"path": str(save_bytes(png, folder, f"{facts['width']}.png")), **facts} for png, facts in taken]
