"""Fixtures for the tests of the Python package."""

import os

import pytest
from mock_cuda import Driver


@pytest.fixture(scope="session")
def loaded_driver() -> Driver:
    """Once it is loaded, the runtime finds it under the real driver's name."""
    return Driver(os.environ["TF_MOCK_DRIVER"])


@pytest.fixture
def driver(loaded_driver: Driver):
    """The mock driver, which the test must not misuse."""
    yield loaded_driver
    assert loaded_driver.mockMisuses() == 0
    assert loaded_driver.mockPushedContexts() == 0
    assert loaded_driver.mockScratchBuffers() == 0
