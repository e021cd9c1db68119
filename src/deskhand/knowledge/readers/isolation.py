"""Parses in a child process, so that no file can stall or crash the server."""

import asyncio
import base64
import io
import json
import os
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress
from dataclasses import asdict

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers.formats import FileFormat
from deskhand.knowledge.readers.interface import (
    DAMAGED,
    TOO_LARGE,
    Extract,
    Origin,
    ParsedDocument,
    Section,
)
from deskhand.knowledge.readers.limits import MAX_ATTACHMENT_SECONDS, MAX_SECONDS

# What Python needs to start. The server's keys stay away from the parsers.
_INHERITED_VARIABLES = ("PATH", "HOME", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")


async def read_in_child(
    format: FileFormat, data: bytes, origin: Origin, seconds: float = MAX_SECONDS
) -> ParsedDocument:
    try:
        output = await _run("child", [format, json.dumps(asdict(origin))], data, seconds)
    except TimeoutError:
        raise TooLarge(
            f"Reading the file takes longer than {seconds:g} seconds. Split it into parts."
        ) from None
    if output is None:
        raise Invalid(
            f"The {format} file is damaged, or takes too much memory to read. "
            "Export it again, or split it into parts."
        )
    return await asyncio.to_thread(_parse_output, output)


async def extract_in_child(
    data: bytes, name: str, content_type: str, seconds: float = MAX_ATTACHMENT_SECONDS
) -> Extract:
    """Return what a model gets of a customer's file. If that is nothing, the note says why."""
    heading = json.dumps([name, content_type]).encode()  # any user can see a process's arguments
    try:
        output = await _run("attachment", [], b"\n".join([heading, data]), seconds)
    except TimeoutError:
        return TOO_LARGE
    if output is None:
        return DAMAGED
    fields = json.loads(output)
    return Extract(**fields | {"images": tuple(map(base64.b64decode, fields["images"]))})


async def _run(module: str, arguments: list[str], data: bytes, seconds: float) -> bytes | None:
    """Return a reader's output, or None if it crashed. Raises TimeoutError."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"deskhand.knowledge.readers.{module}", *arguments),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        | {"OPENBLAS_NUM_THREADS": "1"},  # a library may load numpy, which reserves memory per core
    )
    try:
        async with asyncio.timeout(seconds):
            output, stderr = await child.communicate(data)
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
    if child.returncode == 1:  # Python's own exit: the installation is at fault, not the file
        raise RuntimeError(f"The reader failed: {stderr[-2000:].decode(errors='replace')}")
    return None if child.returncode else output


def _parse_output(output: bytes) -> ParsedDocument:
    lines = map(json.loads, io.BytesIO(output))
    outcome = next(lines)
    if "error" in outcome:
        raise (TooLarge if outcome["error"] == TooLarge.code else Invalid)(outcome["message"])
    sections = [Section(text, tuple(headings), page) for text, headings, page in lines]
    return ParsedDocument(
        sections, outcome["title"], outcome["image_type"], tuple(outcome["warnings"])
    )
