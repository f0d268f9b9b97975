"""The preferences that Firefox starts with. Its remote mode sets many more, but overrides none of these."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from horizon import assets
from horizon.backends import dead_end_proxy
from horizon.backends.browser_folders import Folders

Preferences = dict[str, bool | int | str]

_NOWHERE = "data:,"

_DRIVING: Preferences = {
    # Without this, the wheel silently misses frames of other origins.
    "remote.events.async.wheel.enabled": True,
    "dom.event.keypress.dispatch_once_per_surrogate_pair": True,
    # Or a script that a navigation cuts short would run again in the next document.
    "remote.retry-on-abort": False,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    "prompts.authentication_dialog_abuse_limit": -1,
    "dom.confirm_repost.testing.always_accept": True,
    "browser.download.viewableInternally.enabledTypes": "",
    # A background tab barely renders, so every page gets a window.
    "browser.link.open_newwindow": 2,
    "browser.tabs.opentabfor.middleclick": False,
    # Firefox's own zoom would reach every tab of a site, in any panel.
    "browser.zoom.siteSpecific": False,
    "zoom.minPercent": 100,
    "zoom.maxPercent": 100,
    "remote.network.maxTotalDataSize": 100_000_000,
    "general.smoothScroll": False,
    "general.autoScroll": False,
    "middlemouse.paste": False,
    "ui.key.menuAccessKeyFocuses": False,
    # A blinking caret would keep a still page's live view awake.
    "ui.caretBlinkTime": 0,
    "widget.gtk.overlay-scrollbars.enabled": False,
    "ui.useOverlayScrollbars": 0,
    # A fine pointer (2) that can hover (4). With no mouse, pages would take it for a touch device.
    "ui.primaryPointerCapabilities": 6,
    "ui.allPointerCapabilities": 6,
    "layout.css.prefers-color-scheme.content-override": 1,
    # A page that comes back from this cache reports no load.
    "browser.sessionhistory.max_total_viewers": 0,
    # Report a script that holds its page for a second, so that one past its time can be stopped.
    "dom.max_script_run_time": 1,
    "dom.max_script_run_time.require_critical_input": False,
    "dom.global_stop_script": False,
    "dom.ipc.reportProcessHangs": True,
    "dom.disable_beforeunload": False,
    "dom.require_user_interaction_for_beforeunload": True,
    "print.enabled": False,
    # Firefox's own prompt for a security key, which nobody sees, would take the page's clicks.
    "security.webauth.webauthn_enable_usbtoken": False,
    "security.webauth.webauthn_enable_softtoken": True,
    "pdfjs.disabled": True,
    "devtools.jsonview.enabled": False,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.always_ask_before_handling_new_types": False,
    "browser.download.manager.addToRecentDocs": False,
    "browser.fixup.alternate.enabled": False,
    "keyword.enabled": False,
    "dom.security.https_first": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.startup.page": 0,
    "browser.sessionstore.resume_from_crash": False,
    "browser.translations.enable": False,
    "layout.spellcheckDefault": 0,
    "media.volume_scale": "0.0",
    # Nobody could answer these questions.
    "xpinstall.enabled": False,
    "permissions.default.geo": 2,
    "permissions.default.camera": 2,
    "permissions.default.microphone": 2,
    "permissions.default.desktop-notification": 2,
}

_SAFETY: Preferences = {
    "security.fileuri.strict_origin_policy": True,
    "security.certerror.hideAddException": True,
    "network.protocol-handler.external-default": False,
    "network.protocol-handler.external.mailto": False,
}

_NO_BACKGROUND_TRAFFIC: Preferences = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "browser.crashReports.unsubmittedCheck.enabled": False,
    "browser.discovery.enabled": False,
    "browser.ml.enable": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.newtabpage.activity-stream.feeds.system.topsites": False,
    "browser.newtabpage.activity-stream.feeds.system.topstories": False,
    "browser.newtabpage.activity-stream.telemetry": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "browser.search.update": False,
    "browser.tabs.crashReporting.sendReport": False,
    "browser.topsites.contile.enabled": False,
    "browser.urlbar.quicksuggest.enabled": False,
    "browser.chrome.site_icons": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "identity.fxaccounts.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "media.gmp-manager.url": _NOWHERE,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.http.speculative-parallel-limit": 0,
    "network.prefetch-next": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.archive.enabled": False,
    "toolkit.telemetry.server": _NOWHERE,
    "toolkit.telemetry.unified": False,
}

_NO_RECORDS: Preferences = {
    "browser.formfill.enable": False,
    "browser.pagethumbnails.capturing_disabled": True,
    "browser.sessionstore.max_tabs_undo": 0,
    "browser.sessionstore.max_windows_undo": 0,
    "browser.sessionstore.privacy_level": 2,
    "places.history.enabled": False,
    "privacy.bounceTrackingProtection.mode": 0,
    "signon.rememberSignons": False,
}

_CLEAN: Preferences = {
    "browser.cache.disk.enable": False,
}


_ONLY_THROUGH_THE_PROXY: Preferences = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    # An extension that has since been removed may have left these behind.
    "network.proxy.socks_version": 5,
    "network.proxy.http": "",
    "network.proxy.ssl": "",
    "network.proxy.socks5_remote_dns": True,
    "network.proxy.allow_hijacking_localhost": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.no_proxies_on": "",
    "network.http.http3.enable": False,
    "network.webtransport.enabled": False,
    "media.peerconnection.ice.proxy_only": True,
}

_EXTENSIONS: Preferences = {
    # Only the profile's (1) and Firefox's own (4), and none that is installed for the whole system.
    "extensions.enabledScopes": 5,
    # Those of browser.extensions are uninstalled at each end, and would lose what they have stored.
    "extensions.webextensions.keepStorageOnUninstall": True,
    "extensions.webextensions.keepUuidOnUninstall": True,
}

_ALWAYS = _EXTENSIONS | _SAFETY | _NO_BACKGROUND_TRAFFIC | _NO_RECORDS

_ORDINARY: Preferences = {
    # Firefox writes its session cookies down only for a session that it is to restore.
    "browser.startup.page": 3,
    "browser.sessionstore.privacy_level": 0,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "termsofuse.bypassNotification": True,
}


def proxy_preferences(port: int) -> Preferences:
    """With no port, Firefox's own requests would go direct. So the shared browser, which has none, gets a dead end."""
    return _ONLY_THROUGH_THE_PROXY | {"network.proxy.socks_port": port or dead_end_proxy.port()}


def _write(profile: Path, preferences: Preferences) -> None:
    lines = (f'user_pref("{name}", {json.dumps(value, ensure_ascii=False)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")


def _forget_session(profile: Path) -> None:
    """Otherwise the last run's tabs would load again."""
    (profile / "sessionstore.jsonlz4").unlink(missing_ok=True)
    shutil.rmtree(profile / "sessionstore-backups", ignore_errors=True)


def write_ordinary_preferences(profile: Path, proxy_port: int) -> None:
    """For a window that the person uses. Firefox has copied `_DRIVING` into prefs.js, so that is removed there."""
    _forget_session(profile)
    if (kept := profile / "prefs.js").exists():
        driving = tuple(
            f'user_pref("{name}"'.encode()
            for name in (*_DRIVING, "layout.css.devPixelsPerPx", "browser.download.folderList")
        )
        kept.write_bytes(b"".join(line for line in kept.read_bytes().splitlines(True) if not line.startswith(driving)))
    _write(profile, _ALWAYS | _ORDINARY | proxy_preferences(proxy_port))


def keep_ordinary_session(profile: Path) -> None:
    """Sets the ordinary window's session aside, for privileged/session_cookies.js to read."""
    if (session := profile / "sessionstore.jsonlz4").exists():
        session.replace(profile / "horizon-sign-in.jsonlz4")
    _forget_session(profile)


def write_preferences(folders: Folders, pixel_ratio: float, proxy_port: int) -> None:
    """The shared browser has no `proxy_port`: each of its containers gets its own."""
    preferences = {
        **_DRIVING,
        **_ALWAYS,
        **proxy_preferences(proxy_port),
        **(_CLEAN if folders.clean else {}),
        "layout.css.devPixelsPerPx": str(pixel_ratio),
        "browser.download.folderList": 2,
        "browser.download.dir": str(folders.downloads),
    }
    (folders.profile / "chrome").mkdir(parents=True, exist_ok=True)
    if folders.clean:
        # No preference stops Firefox from saving the open pages' addresses there. A file in the folder's place does.
        (folders.profile / "sessionstore-backups").touch()
        # With no database to open or set aside, cookies stay in memory. The preference for that,
        # network.cookie.noPersistentStorage, also hides from document.cookie what a fetch has set.
        for name in ("cookies.sqlite", "cookies.sqlite.bak"):
            (folders.profile / name / "unused").mkdir(parents=True, exist_ok=True)
    _write(folders.profile, preferences)
    for name, asset in (("userChrome.css", "window.css"), ("userContent.css", "page.css")):
        (folders.profile / "chrome" / name).write_text(assets.text(f"firefox/{asset}"), encoding="utf-8")
