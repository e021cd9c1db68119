"""Makes the small files that a test sends where a conversation would send a customer's."""

import io
from collections.abc import Collection
from functools import cache
from pathlib import PurePosixPath

from deskhand.base.file_types import identify_file
from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject
from deskhand.tools.arguments.files import file_value, file_values, replace_files

SAMPLE_NAME = "sample.png"
_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".pdf": "PDF"}


def with_sample_files(arguments: JsonObject, names: Collection[str]) -> JsonObject:
    """Put a sample file in the place of each name that these parameters were given."""
    return replace_files(arguments, names, lambda _, name: file_value(_sample(str(name))))


def sample_contents(arguments: JsonObject, names: Collection[str]) -> dict[str, bytes]:
    return {each["sha256"]: _sample(each["name"]).content for each in file_values(arguments, names)}


def _sample(name: str) -> File:
    suffix = PurePosixPath(identify_file(b"", name).name or "").suffix.lower()
    return identify_file(_grey_square(_FORMATS.get(suffix, "PNG")), name)


@cache
def _grey_square(format: str) -> bytes:
    from PIL import Image

    Image.new("RGB", (256, 256), "grey").save(output := io.BytesIO(), format)
    return output.getvalue()
