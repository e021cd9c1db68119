"""Puts a failure into words that staff can act on.

aiohttp's own messages are never passed on: they quote the whole URL, and bytes of the response.
"""

import errno
import os
import ssl

import aiohttp
from aiohttp.http_exceptions import ContentEncodingError

from deskhand.base.egress.connections import AddressRefused
from deskhand.base.egress.errors import EgressErrorKind
from deskhand.base.egress.policy import Destination

_PRIVATE_AUTHORITY = "To trust a private certificate authority, name its file in SSL_CERT_FILE."
# OpenSSL's X509_V_ERR codes for a self-signed certificate or an unknown issuer.
_UNKNOWN_ISSUER = {2, 18, 19, 20, 21}


def diagnose(error: Exception, destination: Destination) -> tuple[EgressErrorKind, str]:
    """Return the kind of an aiohttp error, and a message for staff."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "tls", _bad_certificate(error.certificate_error, destination)
    if isinstance(error, aiohttp.ClientConnectorError):
        return _not_connected(error, destination)
    if isinstance(error.__cause__, ContentEncodingError):
        return "protocol", f"The response from {destination} does not match its Content-Encoding."
    if isinstance(error, aiohttp.ClientConnectionError | aiohttp.ClientPayloadError | OSError):
        return "dropped", f"The connection to {destination} broke before the response was complete."
    return "protocol", (
        f"{destination} did not answer in valid HTTP. Check the URL's scheme and port."
    )


def _not_connected(
    error: aiohttp.ClientConnectorError, destination: Destination
) -> tuple[EgressErrorKind, str]:
    cause = error.os_error
    if isinstance(cause, AddressRefused):
        return "refused", destination.address_refusal(cause.reason)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "dns", f"The name {destination.host} was not found in DNS. Check its spelling."
    if isinstance(cause, ssl.SSLError):
        return "tls", (
            f"The TLS handshake with {destination} failed. "
            "Check that this port serves HTTPS, with TLS 1.2 or later."
        )
    code = cause.errno or 0
    detail = f" ({os.strerror(code)})" if code in errno.errorcode else ""
    return "connect", (
        f"Could not connect to {destination}{detail}. "
        "Check that the server is running and can be reached from Deskhand."
    )


def _bad_certificate(cause: Exception, destination: Destination) -> str:
    message = f"The TLS certificate of {destination} was not accepted"
    if not isinstance(cause, ssl.SSLCertVerificationError):
        return f"{message}."
    message = f"{message}: {cause.verify_message.rstrip('.')}."
    if cause.verify_code in _UNKNOWN_ISSUER:
        return f"{message} Check that the server sends its whole chain. {_PRIVATE_AUTHORITY}"
    return message
