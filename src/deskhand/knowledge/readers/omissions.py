"""Words for what a reader had to leave out."""

_MAX_LISTED = 10


def left_out(unit: str, numbers: list[int], cause: str, where: str = "") -> tuple[str, ...]:
    """Return one warning for all these pages or rows, or none if there are none."""
    if not numbers:
        return ()
    listed = ", ".join(map(str, numbers[:_MAX_LISTED]))
    if len(numbers) > _MAX_LISTED:
        listed += f" and {len(numbers) - _MAX_LISTED:,} more"
    units = unit if len(numbers) == 1 else f"{unit}s"
    return (f"Left out {units} {listed}{where}: {cause}",)
