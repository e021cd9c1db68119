"""What a website says about its visitor, and how much of that is proven."""

import hmac
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import jwt
from pydantic import BaseModel, ConfigDict, Field

from deskhand.base import clock
from deskhand.base.errors import Invalid, Unauthenticated
from deskhand.base.fields import validated
from deskhand.conversations.contacts import Claims, NewContact

LIFETIME = timedelta(days=30)


class Expired(Unauthenticated):
    """The proof held once, and the website can renew it."""

    code = "expired"


class User(BaseModel):
    """The arguments of `setUser`. Chatwoot's others, such as avatar_url, are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    identifier: str | None = None
    identifier_hash: str | None = Field(None, repr=False)
    jwt: str | None = Field(None, repr=False)
    name: str | None = None
    email: str | None = None
    phone_number: str | None = None


@dataclass(frozen=True)
class Person:
    contact: NewContact
    claims: Claims  # what a verified contact says beyond the proof


def recognise(user: User, key: str) -> tuple[Person, datetime]:
    """Also gives the time until which this holds."""
    said = _contact(user.identifier, user.name, user.email, user.phone_number)
    until = clock.now() + LIFETIME
    if user.jwt:
        proven, expiry = _from_jwt(user.jwt, key, said)
        until = datetime.fromtimestamp(min(expiry, until.timestamp()), UTC)
    elif user.identifier_hash:
        proven = _from_hash(user.identifier_hash, user.identifier or "", key, said)
    else:
        return Person(said, Claims()), until
    # Trimmed, " 42" would be taken for the contact "42".
    if not proven.identifier or (user.identifier or proven.identifier) != proven.identifier:
        raise Unauthenticated("The identifier is not the one that was signed, or ends in a space.")
    return Person(proven, Claims(said.email, said.phone)), until


def _from_hash(given: str, identifier: str, key: str, said: NewContact) -> NewContact:
    expected = hmac.digest(key.encode(), identifier.encode(), "sha256").hex()
    if not hmac.compare_digest(given.lower().encode(), expected.encode()):
        raise Unauthenticated(
            "This is not the HMAC-SHA256 of the identifier under the channel's hmac_token.",
            field="identifier_hash",
        )
    return proven_by_hash(identifier, said)


def proven_by_hash(identifier: str, said: NewContact) -> NewContact:
    """The hash covers the identifier alone, and so an e-mail or phone only if it is the same."""
    # Without the signs, a customer number could pass for somebody's phone number.
    is_email = "@" in identifier and (said.email or "").lower() == identifier.lower()
    is_phone = identifier.startswith("+") and said.phone == identifier
    email, phone = identifier if is_email else None, identifier if is_phone else None
    return _contact(identifier, said.name, email, phone, verified=True)


def _from_jwt(token: str, key: str, said: NewContact) -> tuple[NewContact, float]:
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
    name, subject = signed.get("name") or said.name, signed["sub"]
    proven = _contact(subject, name, signed.get("email"), signed.get("phone_number"), verified=True)
    if proven.identifier != str(subject):
        raise Invalid("Its sub is empty, or starts or ends with a space.", field="jwt")
    return proven, int(signed["exp"])


def _contact(
    identifier: object, name: object, email: object, phone: object, verified: bool = False
) -> NewContact:
    values = {"identifier": identifier, "name": name, "email": email, "phone": phone}
    return validated(NewContact, values | {"verified": verified})
