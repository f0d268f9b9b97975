import socket
from contextlib import closing
from http.client import HTTPConnection

from horizon._browsing.local_site import LocalSite
from horizon.backends.origins import endpoint_of


def test_a_page_is_served_with_no_lookup_of_the_hosts_name(monkeypatch):
    asked = []
    monkeypatch.setattr(socket, "gethostbyaddr", lambda address: asked.append(address) or ("host", [], []))
    with closing(LocalSite()) as site:
        endpoint = endpoint_of(site.url_for_html("<p>Hello"))
        with closing(HTTPConnection("127.0.0.1", endpoint.port, timeout=30)) as connection:
            connection.request("GET", "/", headers={"Host": endpoint.host})
            assert connection.getresponse().read() == b"<p>Hello"
        assert site.serves(endpoint) and not asked
