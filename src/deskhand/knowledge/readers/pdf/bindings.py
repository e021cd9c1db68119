"""The PDFium functions that are called for each letter or object, with integers as handles.

pypdfium2's own bindings make a pointer object for every result, which takes three times as long.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def read_string(function: Callable[..., int], *arguments: Any, encoding: str = "utf-16-le") -> str:
    """Call a function that fills a buffer, first for its length and then for the text."""
    length = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    function(*arguments, ctypes.cast(buffer, function.argtypes[-2]), length)  # type: ignore[attr-defined]
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def page_objects(page: Any) -> list[int]:
    """Return the handles of a page's objects, in the order of drawing."""
    return list(map(_page_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page.raw))))


def _bind(function: Any, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, c_void_p, *arguments)(address(function))


char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int, c_int, c_void_p)
char_code = _bind(raw.FPDFText_GetUnicode, c_uint, c_int)
char_index = _bind(raw.FPDFText_GetCharIndexFromTextIndex, c_int, c_int)
char_is_generated = _bind(raw.FPDFText_IsGenerated, c_int, c_int)
char_is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, c_int)
char_matrix = _bind(raw.FPDFText_GetMatrix, c_int, c_int, c_void_p)
char_object = _bind(raw.FPDFText_GetTextObject, c_void_p, c_int)
char_origin = _bind(raw.FPDFText_GetCharOrigin, c_int, c_int, c_void_p, c_void_p)
char_size = _bind(raw.FPDFText_GetFontSize, c_double, c_int)
form_object = _bind(raw.FPDFFormObj_GetObject, c_void_p, ctypes.c_ulong)
object_font = _bind(raw.FPDFTextObj_GetFont, c_void_p)
object_render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int)
object_type = _bind(raw.FPDFPageObj_GetType, c_int)
# Without declared types, which costs less: it is given a pointer object and an int.
_page_object = ctypes.PYFUNCTYPE(c_void_p)(address(raw.FPDFPage_GetObject))
_page_object.argtypes = None  # type: ignore[assignment]
