import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Set before Numba is imported. Commands that the tests start inherit them.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("TUIYAN_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "tuiyan"))
for library in ("MKL", "OMP"):  # Their threads would wait on the other workers.
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
os.environ["LANGUAGE"] = "en"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("TUIYAN_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the published data sets are absent: set TUIYAN_DATA to their folder")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def command(capsys):
    """Runs `tuiyan …` in this process, and gives (status, output, errors)."""
    from tuiyan.cli import main

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as downloads:
        yield playwright.chromium.launch(executable_path=chromium, downloads_path=downloads)


@pytest.fixture
def page(browser):
    """Fails the test if the page's script throws, or opens a dialog."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    context.close()
    assert not faults
