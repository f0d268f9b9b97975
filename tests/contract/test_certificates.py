"""A developer's own HTTPS servers."""

from tests.support.certificates import Issued
from tests.support.driver import refusal


def test_only_what_is_listed_is_trusted(limited, browse_under, site, tmp_path):
    authority, stranger = (Issued(tmp_path, name, hosts=()) for name in ("authority", "stranger"))
    servers = {
        "by the authority": Issued(tmp_path, "a", authority),
        "listed itself": Issued(tmp_path, "b"),
        "for another name": Issued(tmp_path, "c", authority, ["other.test"]),
        "by a stranger": Issued(tmp_path, "d", stranger),
    }
    urls = {name: site.with_tls(one.for_server()) + "/status/200" for name, one in servers.items()}
    driver = browse_under("", "Start")
    refused = driver.call("navigate", url=urls["by the authority"])
    assert (refusal(refused), refused["reason"], refused["page"]["reason"]) == (
        "navigation_failed",
        *["certificate"] * 2,
    )
    driver.call("act", action="type", value="thisisunsafe")
    assert "Status 200" not in (seen := driver.snapshot()) and "Proceed" not in seen

    driver = limited(f"[browser]\ntrusted_certificates = ['{authority.path}', '{servers['listed itself'].path}']")
    outcomes = [driver.call("navigate", url=url) for url in urls.values()]
    assert [one.get("status") or one["reason"] for one in outcomes] == [200, 200, "certificate", "certificate"]
    driver.app.configure(f"[browser]\ntrusted_certificates = ['{authority.path.with_suffix('.key')}']")
    refused = driver.client.call("browser_create", allow_additional=True)
    assert "authority.key holds no PEM" in refused["error"]["message"]
