"""Signing replies with DKIM."""

import asyncio
import base64

import dkim
import dns.message
import dns.rcode
import dns.rrset
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa


class Dns(asyncio.DatagramProtocol):
    """Gives every name the same DKIM key."""

    def __init__(self):
        key = rsa.generate_private_key(65_537, 1_024)
        self.private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        public = key.public_key().public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        self.record, self.failing = f'"v=DKIM1; p={base64.b64encode(public).decode()}"', False

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, address):
        query = dns.message.from_wire(data)
        response = dns.message.make_response(query)
        response.answer.append(dns.rrset.from_text(query.question[0].name, 0, "IN", "TXT", self.record))
        response.set_rcode(dns.rcode.SERVFAIL if self.failing else dns.rcode.NOERROR)
        self.transport.sendto(response.to_wire(), address)

    def sign(self, reply, domain=b"example.test", **how):
        return dkim.sign(reply.as_bytes(), b"s", domain, self.private, **how) + reply.as_bytes()
