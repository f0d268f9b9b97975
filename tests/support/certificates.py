"""Certificates for loopback servers."""

import datetime
import ipaddress
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Issued:
    """An authority has no `hosts`. With no `issuer` it signs itself."""

    def __init__(self, folder, name, issuer=None, hosts=("localhost", "127.0.0.1")):
        self.key, self.path = ec.generate_private_key(ec.SECP256R1()), folder / f"{name}.pem"
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer, now, day = issuer or self, datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
        facts = issuer.name, self.name, self.key.public_key(), x509.random_serial_number(), now - day, now + day
        made = x509.CertificateBuilder(*facts).add_extension(x509.BasicConstraints(not hosts, None), critical=True)
        names = [x509.IPAddress(ipaddress.ip_address(one)) if one[0] == "1" else x509.DNSName(one) for one in hosts]
        made = made.add_extension(x509.SubjectAlternativeName(names), critical=False) if hosts else made
        self.path.write_bytes(made.sign(issuer.key, hashes.SHA256()).public_bytes(PEM))
        secret = self.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self.path.with_suffix(".key").write_bytes(secret)

    def for_server(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.path, self.path.with_suffix(".key"))
        return context
