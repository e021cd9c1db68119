import pytest

from tests.llm.fake_hub import serve_hub


@pytest.fixture
def hub(backend, monkeypatch):
    return serve_hub(backend, monkeypatch)
