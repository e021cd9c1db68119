"""Pins, in constraints.txt, the installed version of everything that deskhand[dev] needs.

Unlike `pip freeze`, this leaves out whatever else a developer has installed.
"""

from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def needed_by(project: str, extra: str) -> set[str]:
    seen: set[tuple[str, str]] = set()
    waiting = [(project, extra)]
    while waiting:
        name, extra = waiting.pop()
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        for requirement in map(Requirement, metadata.requires(name) or []):
            if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
                needed = canonicalize_name(requirement.name)
                waiting += [(needed, its_extra) for its_extra in ("", *requirement.extras)]
    return {name for name, _ in seen} - {project}


if __name__ == "__main__":
    pins = [f"{name}=={metadata.version(name)}\n" for name in sorted(needed_by("deskhand", "dev"))]
    Path("constraints.txt").write_text("".join(pins))
    print(f"Pinned {len(pins)} packages in constraints.txt.")
