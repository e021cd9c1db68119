"""Encrypts secrets that must be read again, and hashes those that need only be recognised."""

import base64
import hashlib
import hmac
import json
import os
import secrets
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from argon2.low_level import Type, hash_secret_raw
from cryptography.fernet import Fernet, InvalidToken

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import compact_json


class Vault:
    """Encrypts and decrypts stored secrets with the installation's key."""

    def __init__(self, secret_key: str) -> None:
        key = _derive_key(secret_key)
        self._fernet = Fernet(base64.urlsafe_b64encode(key))
        self._mac_key = hmac.digest(key, b"fingerprints", "sha256")

    def seal(self, value: Any) -> str:
        """Encrypt any JSON value."""
        return self._fernet.encrypt(compact_json(value).encode()).decode()

    def open(self, sealed: str) -> Any:
        try:
            return json.loads(self._fernet.decrypt(sealed))
        except InvalidToken:
            raise Invalid(
                "The stored secrets were encrypted with another key. Set the key that this "
                "installation was made with, or put its secret.key back into the data folder.",
                field="DESKHAND_SECRET_KEY",
            ) from None

    def fingerprint(self, value: Any) -> str:
        """Return a text that changes with a secret, and tells nothing of it without the key."""
        return hmac.digest(self._mac_key, compact_json(value).encode(), "sha256").hex()[:16]

    def fits(self, sealed: str) -> bool:
        """Return whether this key decrypts the value."""
        try:
            self.open(sealed)
        except Invalid:
            return False
        return True


@lru_cache(maxsize=4)  # a restore, for one, checks a key before it opens the vault
def _derive_key(secret_key: str) -> bytes:
    # Argon2 slows the guessing of a weak key. With other parameters, stored secrets are lost.
    return hash_secret_raw(
        secret_key.encode(),
        salt=b"deskhand vault v1",
        time_cost=2,
        memory_cost=19_456,
        parallelism=1,
        hash_len=32,
        type=Type.ID,
    )


def generate_key_file(file: Path) -> None:
    unfinished = file.with_suffix(".new")
    unfinished.touch(mode=0o600)
    unfinished.write_text(secrets.token_urlsafe(48) + "\n")
    rename_durably(unfinished, file)


def rename_durably(finished: Path, file: Path) -> None:
    """Rename a file so that the new name and the content survive a power cut."""
    with finished.open("rb+") as content:
        os.fsync(content.fileno())
    finished.replace(file)
    if sys.platform != "win32":  # which cannot open a folder
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def digest(token: str) -> str:
    """Hash a long random token, which needs neither salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
