"""Pins, in constraints.txt, the installed version of everything that deskhand[dev] needs.

Unlike `pip freeze`, this leaves out whatever else a developer has installed.
"""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def with_their_dependencies(requirements: list[str]) -> set[str]:
    seen: set[tuple[str, str]] = set()
    waiting = [(Requirement(text), "") for text in requirements]
    while waiting:
        requirement, extra_of_parent = waiting.pop()
        if requirement.marker and not requirement.marker.evaluate({"extra": extra_of_parent}):
            continue
        name = canonicalize_name(requirement.name)
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [(Requirement(text), extra) for text in metadata.requires(name) or []]
    return {name for name, _ in seen}


if __name__ == "__main__":
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    direct = project["dependencies"] + project["optional-dependencies"]["dev"]
    names = sorted(with_their_dependencies(direct) - {project["name"]})
    Path("constraints.txt").write_text("".join(f"{n}=={metadata.version(n)}\n" for n in names))
    print(f"Pinned {len(names)} packages in constraints.txt.")
