"""Sends a request's files as far as a model takes them, and learns that from its refusals.

No name tells whether a model can see, least of all behind a gateway. So it is sent the images, and
if it refuses, it is asked again at once with less. What that shows is kept only if it then answers.
"""

import re
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace

from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.llm.interface import (
    CustomerFile,
    CustomerSaid,
    Image,
    ModelReply,
    ModelRequest,
    OnText,
)
from deskhand.llm.providers.errors import EmptyReply, ErrorResponse

_REMEMBERED_SECONDS = 3600  # the server behind an address may be given another model
_MAX_REMEMBERED_IMAGES = 10_000
_MAX_REASON = 2_000  # characters. Some servers repeat the whole request.
_MEDIA = r"(?:image(?:s|[_ ]url| inputs?| content)?|vision|multi-?modal)"
_CANNOT_SEE = re.compile(
    rf"(?:not|n't) (?:\w+ )?(?:support|accept)s? ['\"`]?{_MEDIA}(?! (?:format|type|size|of|with))"
    rf"|{_MEDIA}['\"`]? (?:modality )?(?:is|are) (?:not |un|only )(?:supported|enabled)"
    r"|not an? (?:multi-?modal|vision|VLM)|support image input|required for image input"
    r"|unknown variant .?image_url|content.? must be a string|text[- ]only|only supports? text",
    re.IGNORECASE,
)
_MAX_IMAGES = re.compile(
    r"(?:at most|up to|more than|only supports?(?: a)?|maximum of) (\d+|one|single) image"
    r"|number of images\b[^.]*? (?:of|is) (\d+)",
    re.IGNORECASE,
)
_ABOUT_IMAGES = re.compile(r"(?<![\w/-])image", re.IGNORECASE)  # and not a model's name
_REFUSALS = (400, 403, 415, 422)
_NOT_THE_REQUESTS_FAULT = (401, 402, 408, 409, 429)

Ask = Callable[[ModelRequest, OnText], Awaitable[ModelReply]]


class Vision:
    """What one model has shown of its sight."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._limit: int | None = None  # of images in a request; 0 if it cannot see
        self._limit_ends = 0.0
        self._accepted: dict[bytes, bool] = {}  # by an image's digest

    async def respond(self, ask: Ask, request: ModelRequest, on_text: OnText) -> ModelReply:
        """Ask until the model answers, or until its failure is not about the files."""
        if not request.files:
            return await ask(request, on_text)
        has_text = False

        def pass_on(text: str) -> None:
            nonlocal has_text
            has_text = has_text or bool(text)
            on_text(text)

        known = self._limit if time.monotonic() < self._limit_ends else None
        refused = [each for each in request.images if self._accepted.get(each.digest) is False]
        attempt = _Attempt(_with_newest(_without(request, refused), known), self._accepted)
        while True:
            try:
                reply = await ask(attempt.request, pass_on)
            except UpstreamError as error:
                if has_text or not attempt.reduce(error):
                    raise
            else:
                self._remember(attempt)
                return replace(reply, images_seen=len(attempt.request.images))

    def _remember(self, attempt: "_Attempt") -> None:
        if attempt.limit is not None:
            logger.info("model limits images", model=self._name, limit=attempt.limit)
            self._limit, self._limit_ends = attempt.limit, time.monotonic() + _REMEMBERED_SECONDS
        if attempt.refused:
            logger.warning("model refused images", model=self._name, count=len(attempt.refused))
        if len(self._accepted) > _MAX_REMEMBERED_IMAGES:
            self._accepted.clear()
        self._accepted |= {image.digest: False for image in attempt.refused}
        self._accepted |= {image.digest: True for image in attempt.request.images}


class _Attempt:
    """The form in which one request is to be sent next, and what the refusals so far suggest."""

    def __init__(self, request: ModelRequest, accepted: dict[bytes, bool]) -> None:
        self.request = request
        self.limit: int | None = None
        self.refused: list[Image] = []
        self._accepted = accepted
        self._has_failed = False

    def reduce(self, error: UpstreamError) -> bool:
        """Take out what may have caused an error. Return whether to ask again."""
        request, images = self.request, self.request.images
        status, reason = 0, ""
        if isinstance(error, ErrorResponse):
            status, reason = error.status, _without_quotes(error.reason, request)
        if status in _NOT_THE_REQUESTS_FAULT:
            return False
        if (limit := _read_limit(reason)) is not None and limit < len(images):
            self.limit, self.request = limit, _with_newest(request, limit)
        elif status == 413:
            shorter = _with_newest(request, len(images) // 2) if images else request.shortened()
            self.request = shorter or request
            return shorter is not None
        elif not images:
            return False
        elif status in _REFUSALS:
            suspects = [each for each in images if not self._accepted.get(each.digest)] or images
            self.request = _without(request, suspects)
            self.refused += suspects
        elif status == 500 or isinstance(error, EmptyReply) or _ABOUT_IMAGES.search(reason):
            # Once may be chance. Some servers have no better answer to an image, though.
            self.request = _without(request, images) if self._has_failed else request
            self._has_failed = True
        else:
            return False
        return True


def _without_quotes(reason: str, request: ModelRequest) -> str:
    """Return a refusal's own words. One customer's "text-only" must not cost all their images."""
    said = [item.text for item in request.history if isinstance(item, CustomerSaid)]
    sent = "\n".join([request.instructions, *said, *(f"{f.name}\n{f.text}" for f in request.files)])
    reason = reason[:_MAX_REASON]
    for pattern in (_CANNOT_SEE, _MAX_IMAGES):
        reason = pattern.sub(lambda found: "" if found[0] in sent else found[0], reason)
    return reason


def _read_limit(reason: str) -> int | None:
    """Return how many images a refusal says that the model takes, if it says so."""
    if found := _MAX_IMAGES.search(reason):
        number = found[1] or found[2]
        return int(number[:9]) if number.isdecimal() else 1
    return 0 if _CANNOT_SEE.search(reason) else None


def _with_newest(request: ModelRequest, limit: int | None) -> ModelRequest:
    return request if limit is None else _without(request, request.images[::-1][limit:])


def _without(request: ModelRequest, images: Collection[Image]) -> ModelRequest:
    def reduce(file: CustomerFile) -> CustomerFile:
        kept = tuple(image for image in file.images if image not in images)
        return file if kept == file.images else replace(file, images=kept, lacks_images=True)

    return request.with_files(reduce) if images else request
