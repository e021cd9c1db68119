"""Verifies what a website says about its visitor, by an HMAC or a JWT."""

import hmac
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import jwt
from pydantic import BaseModel, ConfigDict, Field

from deskhand.base import clock
from deskhand.base.errors import Invalid, Unauthenticated
from deskhand.base.validation import validated
from deskhand.conversations.contacts import Claims, NewContact

LIFETIME = timedelta(days=30)


class Expired(Unauthenticated):
    """The proof was valid and has expired. The website can renew it."""

    code = "expired"


class SetUserArguments(BaseModel):
    """The arguments of `setUser`. Chatwoot's others, such as avatar_url, are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    identifier: str | None = None
    identifier_hash: str | None = Field(None, repr=False)
    jwt: str | None = Field(None, repr=False)
    name: str | None = None
    email: str | None = None
    phone_number: str | None = None


@dataclass(frozen=True)
class VisitorIdentity:
    contact: NewContact
    claims: Claims  # what a verified contact says beyond the proof


def verify_identity(user: SetUserArguments, key: str) -> tuple[VisitorIdentity, datetime]:
    """Return who the visitor is, and the time until which that holds."""
    claimed = _contact(user.identifier, user.name, user.email, user.phone_number)
    until = clock.now() + LIFETIME
    if user.jwt:
        proven, expiry = _from_jwt(user.jwt, key, claimed)
        until = datetime.fromtimestamp(min(expiry, until.timestamp()), UTC)
    elif user.identifier_hash:
        proven = _from_hash(user.identifier_hash, user.identifier or "", key, claimed)
    else:
        return VisitorIdentity(claimed, Claims()), until
    # Trimmed, " 42" would be taken for the contact "42".
    if not proven.identifier or (user.identifier or proven.identifier) != proven.identifier:
        raise Unauthenticated("The identifier is not the one that was signed, or ends in a space.")
    return VisitorIdentity(proven, Claims(claimed.email, claimed.phone)), until


def _from_hash(given: str, identifier: str, key: str, claimed: NewContact) -> NewContact:
    expected = hmac.digest(key.encode(), identifier.encode(), "sha256").hex()
    if not hmac.compare_digest(given.lower().encode(), expected.encode()):
        raise Unauthenticated(
            "This is not the HMAC-SHA256 of the identifier under the channel's hmac_token.",
            field="identifier_hash",
        )
    return proven_by_hash(identifier, claimed)


def proven_by_hash(identifier: str, claimed: NewContact) -> NewContact:
    """Return what a hash proves: the identifier, and an e-mail or phone only if it is the same."""
    # Without the signs, a customer number could pass for somebody's phone number.
    is_email = "@" in identifier and (claimed.email or "").lower() == identifier.lower()
    is_phone = identifier.startswith("+") and claimed.phone == identifier
    email, phone = identifier if is_email else None, identifier if is_phone else None
    return _contact(identifier, claimed.name, email, phone, verified=True)


def _from_jwt(token: str, key: str, claimed: NewContact) -> tuple[NewContact, float]:
    try:
        signed = jwt.decode(
            token,
            key,
            algorithms=["HS256"],
            # A number is a usual `sub`, and the website's clock may be ahead of ours.
            options={"require": ["exp", "sub"], "verify_sub": False, "verify_iat": False},
        )
    except jwt.ExpiredSignatureError:
        raise Expired("The JWT has expired.", field="jwt") from None
    except jwt.PyJWTError as error:
        raise Unauthenticated(f"The JWT was refused: {error}.", field="jwt") from None
    name, subject = signed.get("name") or claimed.name, signed["sub"]
    proven = _contact(subject, name, signed.get("email"), signed.get("phone_number"), verified=True)
    if proven.identifier != str(subject):
        raise Invalid("Its sub is empty, or starts or ends with a space.", field="jwt")
    if "attributes" in signed:
        with_attributes = proven.model_dump() | {"attributes": signed["attributes"]}
        proven = validated(NewContact, with_attributes, field="jwt")
    return proven, int(signed["exp"])


def _contact(
    identifier: object, name: object, email: object, phone: object, verified: bool = False
) -> NewContact:
    values = {"identifier": identifier, "name": name, "email": email, "phone": phone}
    return validated(NewContact, values | {"verified": verified})
