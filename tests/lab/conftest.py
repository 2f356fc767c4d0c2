import signal
import subprocess
import sys

import httpx
import pytest


@pytest.fixture(scope="session")
def address():
    """What a real `tuiyan lab` prints. It must say nothing more, whatever the tests send it."""
    arguments = [sys.executable, "-m", "tuiyan", "lab", "--no-browser", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        server.stdout.readline()
        yield server.stdout.readline().strip()
        server.send_signal(signal.SIGTERM)
        assert server.communicate()[0] == ""


@pytest.fixture
def origin(address):
    return address.partition("/?")[0]


@pytest.fixture
def client(address, origin):
    with httpx.Client(base_url=origin, headers={"Origin": origin}, timeout=120, trust_env=False) as client:
        client.get(address)
        yield client


@pytest.fixture
def visit(page, address, origin):
    """Opens a place in the lab, and waits for it to be solved."""
    page.goto(address)

    def visit(place):
        page.goto(f"{origin}/#/{place}")
        page.reload()
        page.locator(".lesson[aria-busy=false]").wait_for()

    return visit
