"""A developer's own HTTPS servers."""

from tests.support.certificates import Issued
from tests.support.driver import Driver, refusal


def test_only_what_is_listed_is_trusted(own_app, site, backend, tmp_path):
    authority, stranger = (Issued(tmp_path, name, hosts=()) for name in ("authority", "stranger"))
    servers = {
        "by the authority": Issued(tmp_path, "a", authority),
        "listed itself": Issued(tmp_path, "b"),
        "for another name": Issued(tmp_path, "c", authority, ["other.test"]),
        "by a stranger": Issued(tmp_path, "d", stranger),
    }
    urls = {name: site.with_tls(one.for_server()) + "/status/200" for name, one in servers.items()}
    own_app.configure(f'[browser]\nbackend = "{backend}"')
    client = own_app.start().client()
    driver = Driver.create(client)
    refused = driver.call("navigate", url=urls["by the authority"])
    assert (refusal(refused), refused["reason"], refused["page"]["reason"]) == (
        "navigation_failed",
        *["certificate"] * 2,
    )
    driver.call("act", action="type", value="thisisunsafe")
    assert "Status 200" not in driver.snapshot() and "Proceed" not in driver.snapshot()

    own_app.configure(f"[browser]\ntrusted_certificates = ['{authority.path}', '{servers['listed itself'].path}']")
    driver = Driver.create(client, backend=backend)
    outcomes = [driver.call("navigate", url=url) for url in urls.values()]
    assert [one.get("status") or one["reason"] for one in outcomes] == [200, 200, "certificate", "certificate"]
    own_app.configure(f"[browser]\ntrusted_certificates = ['{authority.path.with_suffix('.key')}']")
    assert "authority.key holds no PEM" in client.call("browser_create", allow_additional=True)["error"]["message"]
