import pytest

from helpers.suites import Suite, coached


@pytest.fixture
def suite(pytester, server):
    server.respond = coached
    return Suite(pytester)
