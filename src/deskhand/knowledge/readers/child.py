"""The process that parses one file from standard input.

It answers in lines of JSON: the outcome, then one line for each section.
"""

import json
import os
import sys
from contextlib import redirect_stdout, suppress

from deskhand.base.errors import CallerError, Invalid, TooLarge
from deskhand.knowledge.readers import limits
from deskhand.knowledge.readers.formats import FileFormat, read_as
from deskhand.knowledge.readers.interface import Origin, ParsedDocument

if sys.platform != "win32":
    import resource


def main(format: FileFormat, origin: Origin) -> None:
    limit_resources(limits.MAX_SECONDS)
    try:
        with redirect_stdout(sys.stderr):
            parsed = _read(format, origin)
    except CallerError as error:
        print(json.dumps({"error": error.code, "message": error.message}))
        return
    outcome = {"title": parsed.title, "image_type": parsed.image_type}
    print(json.dumps(outcome | {"warnings": parsed.warnings}))
    for section in parsed.sections:
        print(json.dumps([section.text, section.headings, section.page]))


def limit_resources(seconds: int) -> None:
    if sys.platform != "win32":
        os.nice(10)
        for limit, value in [
            (resource.RLIMIT_AS, limits.MAX_MEMORY_BYTES),
            (resource.RLIMIT_CPU, seconds),  # holds even if the server has died
            (resource.RLIMIT_CORE, 0),
        ]:
            with suppress(ValueError, OSError):  # already lower, or macOS, which has no RLIMIT_AS
                resource.setrlimit(limit, (value, value))


def _read(format: FileFormat, origin: Origin) -> ParsedDocument:
    try:
        return read_as(format, sys.stdin.buffer.read(), origin)
    except (CallerError, ImportError):
        raise
    except MemoryError:
        raise TooLarge(
            f"Reading the file takes more than {limits.MAX_MEMORY_BYTES // limits.MB:,} MB of "
            "memory. Split it into parts."
        ) from None
    except RecursionError:
        raise TooLarge("The file's elements are nested too deeply. Save it as PDF.") from None
    except Exception:  # parsers fail on broken files with errors of every type
        message = f"The {format} file is damaged or incomplete. Save or export it again."
        raise Invalid(message) from None


if __name__ == "__main__":
    main(FileFormat(sys.argv[1]), Origin(**json.loads(sys.argv[2])))
