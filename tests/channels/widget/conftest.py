import pytest

from tests.channels.widget.website import Shop
from tests.support.scripted import says
from tests.support.widget import add_widget


@pytest.fixture
def shop(page, admin, backend, model):
    model.always(says("Hello."))
    return Shop(page, backend, add_widget(admin, allowed_origins=[backend.url]))
