from datetime import UTC, datetime, timedelta

import pytest
import time_machine


@pytest.fixture
def later():
    return lambda **time: time_machine.travel(datetime.now(UTC) + timedelta(**time))
