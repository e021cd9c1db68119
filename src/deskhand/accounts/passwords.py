"""Passwords: their rules, their hashes, and changing or resetting one."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, Field

from deskhand.base.fields import Input

MIN_PASSWORD_LENGTH = 8

# A hash takes 64 MB, and a flood of sign-ins must not hold up the threads of other work.
_HASHING = ThreadPoolExecutor(2, "password")


def _long_enough(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise ValueError(f"Use at least {MIN_PASSWORD_LENGTH} characters.")
    return password


TypedPassword = Annotated[str, Field(max_length=1024, repr=False)]
Password = Annotated[TypedPassword, AfterValidator(_long_enough)]


class NewPassword(Input):
    password: Password


async def hash_password(password: str) -> str:
    return await asyncio.wrap_future(_HASHING.submit(PasswordHasher().hash, _normalize(password)))


async def matches(password_hash: str | None, password: str) -> bool:
    """Return whether the password is right.

    It takes as long without a hash, so that the time does not tell who has an account.
    """
    if password_hash is None:
        await hash_password(password)
        return False
    check = _HASHING.submit(PasswordHasher().verify, password_hash, _normalize(password))
    try:
        return await asyncio.wrap_future(check)
    except VerificationError:
        return False


def _normalize(password: str) -> str:
    """Normalize a password, since devices differ in whether "ü" is one character or two."""
    return unicodedata.normalize("NFC", password)
