"""A tiny extension for both engines. A page works it by `postMessage({ask: ...})`, and it answers in the title."""

import hashlib
import json
import shutil

ID = "tiny@horizon.invalid"
OWN = "document.documentElement.dataset.own ?? ''"
"""In a page: the address of the extension's own page, once it has run there."""
_CONTENT = """
document.documentElement.dataset.own = chrome.runtime.getURL('own.html');
addEventListener('message', async ({data}) => {
  if (data.ask) document.title = `${data.ask}: ${await chrome.runtime.sendMessage(data)}`;
});"""
_BACKGROUND = """
const own = chrome.runtime.getURL('own.html');
const jobs = {
  fetch: ({url}) => fetch(url, {mode: 'no-cors'}).then(() => 'reached', () => 'failed'),
  count: async () => {
    const {count = 0} = await chrome.storage.local.get('count');
    await chrome.storage.local.set({count: count + 1});
    return count + 1;
  },
  open: () => chrome.tabs.create({url: own}).then(() => 'done', () => 'done'),
  direct: () => chrome.proxy.settings.set({value: {mode: 'direct'}}).then(() => 'done'),
};
chrome.runtime.onMessage.addListener((data, _, answer) => (jobs[data.ask](data).then(answer), true));"""


def write_extension(folder, **changes):
    manifest = {
        "manifest_version": 3,
        "name": "Tiny",
        "version": "1.0",
        "browser_specific_settings": {"gecko": {"id": ID}},
        "permissions": ["storage"],
        "host_permissions": ["<all_urls>"],
        "background": {"service_worker": "background.js", "scripts": ["background.js"]},
        "content_scripts": [{"matches": ["<all_urls>"], "js": ["content.js"], "run_at": "document_start"}],
        "content_security_policy": {"extension_pages": "script-src 'self'"},
        "web_accessible_resources": [{"resources": ["own.html"], "matches": ["<all_urls>"]}],
    }
    files = {
        "manifest.json": json.dumps(manifest | changes),
        "content.js": _CONTENT,
        "background.js": _BACKGROUND,
        "own.html": "<!doctype html><title>Vault</title><button>Vault</button>",
    }
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def put_in_profile(extension, backend, browser_folder):
    """As if the person had just installed it, for the browser to take up at its next start."""
    if backend == "firefox":
        (browser_folder / "extensions").mkdir(exist_ok=True)
        shutil.move(shutil.make_archive(extension, "zip", extension), browser_folder / "extensions" / f"{ID}.xpi")
        unsigned = 'user_pref("xpinstall.signatures.required", false);\nuser_pref("extensions.autoDisableScopes", 0);\n'
        with (browser_folder / "prefs.js").open("a") as preferences:
            preferences.write(unsigned)
        return
    digits = hashlib.sha256(bytes(extension)).hexdigest()[:32]
    name = digits.translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
    unpacked = {"settings": {name: {"location": 4, "path": str(extension)}}, "ui": {"developer_mode": True}}
    (browser_folder / "Default").mkdir()
    (browser_folder / "Default/Preferences").write_text(json.dumps({"extensions": unpacked}))


def until_extended(then):
    """A page that runs this script once the extension has run in it."""
    return f"<script>setTimeout(() => ({OWN}) ? {then} : location.reload(), 300)</script>"


def ask(driver, job, **given):
    driver.value(f"document.title = ''; postMessage({json.dumps({'ask': job, **given})})")
    driver.until("document.title")
    return driver.value("document.title").removeprefix(f"{job}: ")
