"""The errors of templates, with their line and column."""

from deskhand.base.errors import Invalid


class RenderError(Exception):
    """A template cannot render these values. The message is for the model or the admin."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


def position(source: str, index: int) -> str:
    line = source.count("\n", 0, index) + 1
    column = index - source.rfind("\n", 0, index)
    return f"line {line}, column {column}"


def invalid_at(source: str, index: int, problem: str) -> Invalid:
    return Invalid(f"{position(source, index).capitalize()}: {problem}")
