"""Keeping other web pages and other users of the machine out."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tuiyan.core.language import Language, say, translate

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token comes once in the printed address and is then kept in a cookie, so that the address bar
    can be projected and shared.
    """

    def __init__(self, app: ASGIApp, port: int, token: str, language: Language) -> None:
        self.app, self.token, self.language = app, token, language
        self.cookie = f"tuiyan-{port}"  # Cookies are shared between ports.
        self.hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._turn_away(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _turn_away(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        is_own = host in self.hosts and (origin == f"http://{host}" or (origin is None and request.method == "GET"))
        if is_own and self._is_token(request.query_params.get("token")):
            welcome = RedirectResponse("/", status_code=303)
            welcome.set_cookie(self.cookie, self.token, httponly=True, samesite="lax")
            return welcome
        if is_own and self._is_token(request.cookies.get(self.cookie)):
            return None
        return PlainTextResponse(translate(say("Open the address that `tuiyan lab` printed."), self.language), 403)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self.token.encode())
