import asyncio

import pytest
from askbridge_client import AsyncClient, Client

from tests.world import KEY


@pytest.fixture(params=[Client, AsyncClient])
def call(request, world):
    """Start a method of either client, as a task."""

    def start(method, *arguments, key_of_agent=KEY, **terms):
        function = getattr(request.param(world.url, key_of_agent), method)
        is_async = request.param is AsyncClient
        return asyncio.create_task(
            function(*arguments, **terms) if is_async else asyncio.to_thread(function, *arguments, **terms)
        )

    return start
