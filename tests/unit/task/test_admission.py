"""The gate and the evidence, against a launcher that needs no sandbox."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import pytest

from horizon._task import evidence, gate, policy, signing
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from tests.support import launcher

POLICY = b"""id = "news"
allowed_origins = ["https://news.example"]
runtime_classes = ["gvisor"]
max_runtime_seconds = 20
max_text_bytes = 100
browser_build = "1.2.3.4"
"""


class Bench:
    def __init__(self, folder):
        self.folder, self.out, self.policy = folder, folder / "out", folder / "policy.toml"
        for name in ("signer", "launcher", "stranger"):
            signing.make_key(folder / name)
        self.trust = self.public("signer")
        self.sign(POLICY)

    def public(self, name):
        return signing.load_public(self.folder / f"{name}.pub")

    def sign(self, content, by="signer"):
        self.policy.write_bytes(content)
        signed = policy.sign(content, signing.load_private(self.folder / by), [self.public("launcher")])
        policy.signature_path(self.policy).write_bytes(signed)

    @property
    def steps(self):
        file = self.folder / "steps"
        return file.read_text().split() if file.exists() else []

    def run(self, url="https://news.example/today", key="launcher", **faults):
        (self.folder / "steps").unlink(missing_ok=True)
        command = [
            sys.executable,
            "-P",
            launcher.__file__,
            self.folder / key,
            self.folder / "steps",
            json.dumps(faults),
        ]
        signed = policy.load(self.policy, self.trust)
        return asyncio.run(gate.run(url, signed, self.out, Home.find(self.folder / "home"), command))

    def refusal(self, **given):
        with pytest.raises(Refusal) as refused:
            self.run(**given)
        return refused.value


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("finished"))
    bench.run()
    return bench


def test_another_class_of_launcher_is_admitted_under_a_trusted_key(finished):
    assert finished.steps == ["browser", "page"]
    assert evidence.verify(finished.out, finished.trust)["runtime_class"] == "gvisor"
    summary = json.loads((finished.out / "evidence.json").read_bytes())
    assert summary["page"]["final_url"] == "https://news.example/today"
    assert summary["page"]["blocked_connections"][0]["host"] == "ads.example"
    assert summary["sha256"] == {
        file.name: signing.digest(file.read_bytes()) for file in finished.out.iterdir() if file.name != "evidence.json"
    }
    assert not any(path.stat().st_mode & 0o077 for path in (finished.out, *finished.out.iterdir()))


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("silent", "launcher_failed"),
        ({"after": {"sandbox_id": "s2"}}, "receipt_not_authentic"),
        ({"version": 2}, "receipt_invalid"),
        ({"kind": "context"}, "receipt_invalid"),
        ({"facts": {}}, "receipt_invalid"),
        ({"facts.read_only_root": "true"}, "receipt_invalid"),
        ({"issued_at": -70, "expires_at": -10}, "receipt_expired"),
        ({"issued_at": 100, "expires_at": 160}, "receipt_expired"),
        ({"expires_at": 9_000}, "receipt_expired"),
        ({"task.id": "another"}, "receipt_not_bound"),
        ({"task.url": "https://news.example/else"}, "receipt_not_bound"),
        ({"task.policy_sha256": "0" * 64}, "receipt_not_bound"),
        ({"task.signature_sha256": "0" * 64}, "receipt_not_bound"),
        ({"task.browser_build": "9.9.9.9"}, "receipt_not_bound"),
        ({"facts.runtime_class": "docker"}, "receipt_outside_policy"),
        ({"facts.time_limit_seconds": 21}, "receipt_outside_policy"),
        ({"facts.read_only_root": False}, "receipt_outside_policy"),
        ({"facts.host_profile": True}, "receipt_outside_policy"),
        ({"facts.host_credentials": True}, "receipt_outside_policy"),
        ({"facts.lasting_downloads": True}, "receipt_outside_policy"),
        ({"facts.egress_enforced_outside": False}, "receipt_outside_policy"),
        ({"facts.egress_origins": ["https://news.example", "https://ads.example"]}, "receipt_outside_policy"),
    ],
    ids=str,
)
def test_a_bad_sandbox_receipt_starts_no_browser(bench, fault, code):
    assert bench.refusal(sandbox=fault).code == code
    assert bench.steps == []
    assert not bench.out.exists()


def test_a_launcher_that_the_policy_does_not_name_starts_no_browser(bench):
    assert bench.refusal(key="stranger").code == "receipt_not_authentic"
    assert bench.steps == []


def test_a_receipt_is_good_once(bench):
    bench.run(sandbox={"id": "once"})
    bench.out = bench.folder / "second"
    assert bench.refusal(sandbox={"id": "once"}).code == "receipt_reused"
    assert bench.steps == []


def test_with_nowhere_to_note_used_receipts_none_is_taken(bench):
    (bench.folder / "home").write_text("")
    assert bench.refusal().code == "ledger_unavailable"
    assert bench.steps == []


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"after": {"id": "x"}}, "receipt_not_authentic"),
        ({"sandbox_id": "s2"}, "receipt_not_bound"),
        ({"facts.fresh": False}, "receipt_outside_policy"),
        ({"facts.service_workers": True}, "receipt_outside_policy"),
        ({"facts.downloads": True}, "receipt_outside_policy"),
        ({"facts.clipboard": True}, "receipt_outside_policy"),
        ({"facts.permissions": ["geolocation"]}, "receipt_outside_policy"),
    ],
    ids=str,
)
def test_a_bad_context_receipt_loads_no_page(bench, fault, code):
    assert bench.refusal(context=fault).code == code
    assert bench.steps == ["browser"]


@pytest.mark.parametrize(
    ("faults", "code"),
    [
        ({"observation": {"page.text": "é" * 51}}, "observation_refused"),
        ({"observation": {"page.text": "Tea\x1b[2J"}}, "observation_refused"),
        ({"observation": {"untrusted": False}}, "observation_refused"),
        ({"observation": {"page.url": "https://ads.example/"}}, "origin_not_allowed"),
        ({"teardown": "silent"}, "launcher_failed"),
        ({"teardown": {"facts.processes_left": 1}}, "teardown_unconfirmed"),
        ({"teardown": {"facts.storage_removed": False}}, "teardown_unconfirmed"),
        ({"teardown": {"facts.egress_closed": False}}, "teardown_unconfirmed"),
        ({"teardown": {"facts.runtime_millis": 20_001}}, "teardown_unconfirmed"),
        ({"teardown": {"facts.observation_sha256": "0" * 64}}, "teardown_unconfirmed"),
    ],
    ids=str,
)
def test_nothing_leaves_a_task_that_ends_badly(bench, faults, code):
    assert bench.refusal(**faults).code == code
    assert not bench.out.exists()


def test_a_launcher_that_hangs_is_given_up(bench, monkeypatch):
    monkeypatch.setattr(gate, "GRACE_SECONDS", 0)
    bench.sign(POLICY.replace(b"= 20", b"= 1"))
    assert bench.refusal(sandbox="stuck").code == "task_timeout"


@pytest.mark.parametrize("url", ["https://ads.example/", "http://news.example/", "http://127.0.0.1:9/", "about:blank"])
def test_an_unlisted_address_is_refused_before_the_launcher(bench, url):
    assert bench.refusal(url=url, key="absent").code == "origin_not_allowed"


def _add_a_launcher(bench):
    file = policy.signature_path(bench.policy)
    signed = json.loads(file.read_bytes())
    file.write_text(json.dumps(signed | {"launchers": [*signed["launchers"], bench.public("stranger")]}))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda bench: bench.policy.write_bytes(POLICY + b"\n"),
        lambda bench: bench.sign(POLICY, by="stranger"),
        lambda bench: policy.signature_path(bench.policy).unlink(),
        lambda bench: policy.signature_path(bench.policy).write_text("{}"),
        _add_a_launcher,
    ],
)
def test_a_policy_counts_only_as_it_was_signed(bench, spoil):
    spoil(bench)
    assert bench.refusal(key="absent").code == "policy_not_authentic"


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (b"news.example", b"10.0.0.5", "only loopback"),
        (b"news.example", b"169.254.169.254", "only loopback"),
        (b"news.example", b"news.example/sport", "origin alone"),
        (b"news.example", b"*.example", "origin alone"),
        (b"= 20", b"= 0", "max_runtime_seconds"),
        (b"max_text_bytes", b"max_text_byte", "did you mean max_text_bytes"),
        (b'"news"', b"news", "not TOML"),
    ],
)
def test_a_faulty_policy_is_not_signed(bench, old, new, named):
    with pytest.raises(Refusal, match=named):
        bench.sign(POLICY.replace(old, new))


def test_a_policy_saved_on_windows_works(bench):
    bench.sign(b"\xef\xbb\xbf" + POLICY.replace(b"\n", b"\r\n"))
    assert policy.load(bench.policy, bench.trust).rules.id == "news"


def test_evidence_goes_neither_over_nor_through_what_exists(bench):
    elsewhere = bench.folder / "elsewhere"
    elsewhere.mkdir()
    bench.out.symlink_to(elsewhere)
    assert bench.refusal().code == "evidence_path_refused"
    bench.out.unlink()
    bench.out.mkdir()
    (bench.out / "evidence.json").symlink_to(elsewhere / "file")
    assert bench.refusal().code == "evidence_path_refused"
    assert bench.steps == list(elsewhere.iterdir()) == []


def test_verify_notices_any_change(finished, tmp_path):
    copy = Path(shutil.copytree(finished.out, tmp_path / "copy"))

    def holds(trust=finished.trust):
        try:
            return evidence.verify(copy, trust)["verified"]
        except Refusal:
            return False

    for file in list(copy.iterdir()):
        whole = file.read_bytes()
        flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 23))
        for content in (*flipped, whole + b"\n", b"", b"[]"):
            file.write_bytes(content)
            assert not holds(), content
        file.unlink()
        assert not holds()
        file.write_bytes(whole)
    assert holds()
    assert not holds(finished.public("stranger"))
    (copy / "note.txt").write_text("")
    assert not holds()


def test_verify_notices_a_policy_swapped_for_another_signed_one(bench):
    bench.run()
    bench.sign(POLICY.replace(b"= 100", b"= 200"))
    for file in (bench.policy, policy.signature_path(bench.policy)):
        shutil.copy(file, bench.out)
    with pytest.raises(Refusal, match="another policy"):
        evidence.verify(bench.out, bench.trust)
