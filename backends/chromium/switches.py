"""Chromium's command line."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from horizon.backends import dead_end_proxy

_UNWANTED_FEATURES = (
    # Each window would load its address bar's popups as pages, at twice the cost of the panel itself.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI",
    # A spare process fits only one context, so most would start in vain.
    "SpareRendererForSitePerProcess",
    # Background traffic.
    "AimEnabled", "AutofillServerCommunication", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying",
    "OptimizationHints", "PreconnectToSearch", "Translate", "msForceBrowserSignIn",
    # These change an address, hold back input, or hide events from a driver.
    "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "DestroyProfileOnBrowserClose",
    "AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect",
    "SuppressFullscreenFromUnfocusedView",
    # On Windows, connections would fail at random. On macOS, Edge would change the system's settings.
    "TcpPortRandomizationWin", "msEdgeUpdateLaunchServicesPreferredVersion",
    # After each input, a page's timers would wait for its next paint, and the action's verdict with them.
    "DeferRendererTasksAfterInput",
)  # fmt: skip
_NO_BACKGROUND_TRAFFIC = (
    "--disable-background-networking", "--disable-breakpad", "--disable-component-update", "--disable-default-apps",
    "--disable-component-extensions-with-background-pages", "--disable-field-trial-config",
    "--disable-sync", "--disable-updater-scheduler", "--metrics-recording-only", "--no-service-autorun",
    # A profile contacts these services despite the switches above. Chromium never connects to port 1.
    *(f"--{service}=http://127.0.0.1:1" for service in ("gaia-url", "gcm-checkin-url", "component-updater=url-source")),
)  # fmt: skip
_NO_WELCOME = ("--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen")
# A stored profile's cookies are encrypted with the key that one of these chooses, so neither may change. The store is
# named, or Linux would pick one by the desktop's variables, which not every client passes on.
_KEYRING = ("--password-store=gnome-libsecret",)
_NO_KEYRING = ("--password-store=basic", "--use-mock-keychain")
_NO_QUESTIONS = (
    "--disable-infobars", "--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost",
)  # fmt: skip
# On Windows, a browser that starts itself again loses the pipes, and its ordinary window would be taken for closed.
_NO_RELAUNCH = ("--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
_EVERY_PAGE_AS_IF_IN_FRONT = (
    "--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding", "--disable-ipc-flooding-protection", "--allow-pre-commit-input",
    # A page that came back from this cache would report no new document.
    "--disable-back-forward-cache",
    # With no screen, Chromium knows of no mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)  # fmt: skip
_HEADLESS = (
    "--headless", "--no-startup-window", "--mute-audio", "--disable-smooth-scrolling", "--force-color-profile=srgb",
    "--enable-unsafe-swiftshader", "--disable-dev-shm-usage",
    "--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies",
)  # fmt: skip
# Neither would pass the proxy: QUIC, and WebRTC over UDP.
_NOTHING_PAST_THE_PROXY = ("--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp")
LOOPBACK_TOO = "<-loopback>"


def proxy_at(port: int) -> str:
    return f"socks5://127.0.0.1:{port}"


def _extensions(folders: Sequence[Path] | None, proxy_port: int) -> list[str]:
    """No name is looked up past the proxy. An extension could set another proxy, so then no other port is reached."""
    if folders is None:
        return ["--disable-extensions", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    proxy = f"127.0.0.1:{proxy_port}"
    # Even if it is empty, this list replaces that of Debian's launcher. Google Chrome ignores it.
    listed = ",".join(str(folder) for folder in folders if "," not in str(folder))
    return [f"--load-extension={listed}", f"--host-resolver-rules=MAP {proxy} {proxy}, MAP * ~NOTFOUND"]


def ordinary_switches(
    folder: Path, proxy_port: int, keyring: bool = False, extensions: Sequence[Path] | None = None
) -> list[str]:
    """For a window that the person uses, with no automation. `extensions` join the profile's own; None allows none."""
    return [
        *_NO_WELCOME,
        *_NO_RELAUNCH,
        *(_KEYRING if keyring else _NO_KEYRING),
        "--restore-last-session",  # See session_cookies.py.
        *_extensions(extensions, proxy_port),
        *_NO_BACKGROUND_TRAFFIC,
        *_NOTHING_PAST_THE_PROXY,
        f"--proxy-server={proxy_at(proxy_port)}",
        f"--proxy-bypass-list={LOOPBACK_TOO}",
        # Chromium refuses to start as root with its sandbox on.
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        "--disable-background-mode",
        f"--disable-features={','.join(_UNWANTED_FEATURES)}",
        f"--user-data-dir={folder}",
    ]


def switches(
    folder: Path,
    pixel_ratio: float,
    proxy_port: int,
    keyring: bool = False,
    extensions: bool = False,
    user_agent: str = "",
) -> list[str]:
    """The shared browser has no `proxy_port`: each of its contexts gets its own."""
    driving = *_HEADLESS, *_NO_QUESTIONS, *_EVERY_PAGE_AS_IF_IN_FRONT, f"--force-device-scale-factor={pixel_ratio}"
    return [
        *driving,
        *([f"--user-agent={user_agent}"] if user_agent else []),
        *(["--enable-unsafe-extension-debugging"] if extensions else []),  # For Extensions.loadUnpacked, over the pipe.
        *ordinary_switches(folder, proxy_port or dead_end_proxy.port(), keyring, () if extensions else None),
    ]
