"""Starting the lab."""

import secrets
import socket
import threading
import webbrowser

import uvicorn

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import Language, say, translate
from tuiyan.lab.api import application
from tuiyan.lab.guard import Guard

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765  # The same on every machine, so that an address can be passed on.


def serve(port: int | None, open_browser: bool, language: Language) -> None:
    """Until Ctrl-C."""
    with _listen(port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(translate(say("The lab is running. Press Ctrl-C to stop it."), language), address, sep="\n", flush=True)
        if open_browser:  # A text browser would keep this thread until it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        guarded = Guard(application(language), port, token, language)
        config = uvicorn.Config(
            guarded, log_level="critical", access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=1
        )
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(
            (LOOPBACK, USUAL_PORT if port is None else whole_number("port", port, 0, 65535))
        )
    except OSError:
        if port is None:
            return _listen(0)
        raise InputError(say("Port {port} is in use or not allowed. Choose another with --port.", port=port)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each streamed answer waits 40 ms.
    return listener
