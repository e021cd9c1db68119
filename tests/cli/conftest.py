import pytest


@pytest.fixture
def env(tmp_path, model, backend):
    """The same installation as the `server` fixture's."""
    return {
        "DESKHAND_DATA_DIR": tmp_path / "data",
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
        "DESKHAND_ALLOW_HOSTS": backend.host,
    }
