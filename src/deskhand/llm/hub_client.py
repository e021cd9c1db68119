"""Blocking requests to the model hub, through `huggingface_hub` with its telemetry off.

Files come through `http_get`, because `hf_hub_download` throws away an interrupted file and checks
no checksum. That also keeps hf-xet unloaded. The library is slow to load: import this in a thread.
"""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any, BinaryIO

import httpx2
from huggingface_hub import HfApi, RepoFile, constants, hf_hub_url, set_client_factory
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from deskhand.base.errors import UpstreamError
from deskhand.llm.clients import USER_AGENT, httpx_options

_READ_SECONDS = 300
_UNREACHABLE = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class _FailFastClient(httpx2.Client):
    """Raises errors that the library does not retry, or being offline would take 23 s to tell."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        request.extensions["timeout"] = self.timeout.as_dict()  # a listing would have none
        try:
            response = super().send(request, **options)
        except httpx2.TransportError as error:
            raise httpx2.RequestError(str(error), request=error.request) from error
        if not response.is_success:
            response.close()
        return response.raise_for_status()


# With telemetry on, the library also fetches a list of coding agents, to report which one runs it.
constants.HF_HUB_DISABLE_TELEMETRY = True
constants.DOWNLOAD_CHUNK_SIZE = None  # type: ignore[assignment]  # as bytes arrive, not by 10 MB
logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # it prints past our log
set_client_factory(lambda: _FailFastClient(follow_redirects=True, **httpx_options(_READ_SECONDS)))


def list_files(repo: str) -> list[tuple[str, int, str]]:
    """Return the path, size and checksum of each file in a repository."""
    with _translate_errors(repo):
        api = HfApi(_endpoint(), token=False, headers=_headers())
        entries = api.list_repo_tree(repo, recursive=True)
        files = [entry for entry in entries if isinstance(entry, RepoFile)]
        if any({"", ".."} & set(file.path.replace("\\", "/").split("/")) for file in files):
            raise ValueError("The path leaves the repository.")
        return [(f.path, int(f.size), f.lfs.sha256 if f.lfs else f.blob_id) for f in files]


def fetch_rest(
    repo: str, path: str, size: int, output: BinaryIO, before_write: Callable[[int], None]
) -> None:
    """Append what `output` lacks of a file. `before_write` gets each chunk's size."""
    progress_bar: Any = lambda **_: nullcontext(SimpleNamespace(update=before_write))  # noqa: E731
    with _translate_errors(repo):
        url = hf_hub_url(repo, path, endpoint=_endpoint())
        headers = _headers() | {"accept-encoding": "identity"}
        http_get(url, output, resume_size=output.tell(), headers=headers, tqdm_class=progress_bar)
        if output.tell() < size:
            raise httpx2.ReadError("the connection ended early")


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _headers() -> dict[str, str]:
    """Return the headers of a request, with no token but HF_TOKEN and nothing about the machine."""
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in constants.ENV_VARS_TRUE_VALUES:
        raise UpstreamError(
            "The model is not in the cache folder, and HF_HUB_OFFLINE forbids downloading it.",
            permanent=True,
        )
    token = os.environ.get("HF_TOKEN", "").strip()
    return build_hf_headers(token=token or False, headers={"user-agent": USER_AGENT})


@contextmanager
def _translate_errors(repo: str) -> Iterator[None]:
    """Raise failures as UpstreamError, without the URL: after a redirect it holds a signature."""
    try:
        yield
    except httpx2.HTTPStatusError as error:
        if (status := error.response.status_code) in (401, 403, 404):
            raise UpstreamError(
                f"The model hub does not offer {repo} (status {status}). Check the name. "
                "For a private or gated model, set HF_TOKEN.",
                permanent=True,
            ) from None
        raise UpstreamError(
            f"The model hub answered with status {status} for {repo}. Try again later."
        ) from None
    except httpx2.RequestError as error:
        if isinstance(error.__cause__, _UNREACHABLE):
            raise UpstreamError(
                f"Cannot reach {error.request.url.host} to download {repo}: {error}. The first "
                "start needs the internet. Check the connection, or choose another with "
                "DESKHAND_MODEL or DESKHAND_EMBEDDER."
            ) from None
        raise UpstreamError(
            f"The download of {repo} was interrupted. Try again: it continues where it stopped."
        ) from None
    except (ValueError, KeyError, TypeError, httpx2.InvalidURL):
        raise UpstreamError(
            f"The model hub's answer about {repo} is unreadable. Check HF_ENDPOINT and any proxy."
        ) from None
