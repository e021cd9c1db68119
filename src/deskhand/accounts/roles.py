"""Who is acting, and the one check of what their role allows."""

from dataclasses import dataclass
from typing import Literal

from deskhand.base.errors import Forbidden

StaffRole = Literal["admin", "operator"]
Role = Literal["admin", "operator", "backend"]


@dataclass(frozen=True)
class Actor:
    """The staff member, API token or command on whose behalf something is done."""

    account_id: int
    role: Role
    name: str  # of the person or the token
    staff_id: int | None = None

    def require(self, *roles: Role) -> None:
        """Raise Forbidden unless the actor has one of the roles, or is an admin."""
        if self.role != "admin" and self.role not in roles:
            allowed = " or ".join(("admin", *roles))
            raise Forbidden(f"This needs the role {allowed}, and yours is {self.role}.")
