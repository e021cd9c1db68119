from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.orders import Orders


@pytest.fixture
def later():
    return lambda **time: time_machine.travel(datetime.now(UTC) + timedelta(**time))


@pytest.fixture
def shop(admin, backend):
    return Orders(admin, backend)
