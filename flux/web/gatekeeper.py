"""Who may ask: this machine's browser, with the token, from flux's own pages."""

from base64 import b64encode
from hmac import compare_digest
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_LIMIT = 2 * 10**9  # bytes in one request
_USER = "flux"
_SIGN_IN = "/sign-in"  # a browser sends the password to all paths beside this one
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; frame-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Gatekeeper:
    """The token comes in the address once, and the client is then made to send it by itself.

    A browser sends a cookie to every port of a host, and so to other users' servers. It keeps a
    password for one port alone. So a browser is led to sign in with the token as its password,
    which takes no step from the user. Only programs, which ask where they are told, get a cookie.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())
        self._cookie = f"flux-{port}"
        self._authorization = f"Basic {b64encode(f'{_USER}:{token}'.encode()).decode()}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)
        is_arriving = not refusal and self._is_token(request.query_params.get("token"))
        is_browser = request.headers.get("user-agent", "").startswith("Mozilla/")
        is_browser |= "sec-fetch-dest" in request.headers

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if is_arriving and not is_browser:
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        answer: ASGIApp = self._app
        if refusal:
            answer = PlainTextResponse(*refusal)
        elif is_arriving and is_browser and request.method == "GET":
            answer = self._sign_in(request) or self._app
        await answer(scope, receive, with_headers)

    def _sign_in(self, request: Request) -> Response | None:
        """The next of three steps: hand over the password, ask for it, lead back to the page."""
        host, has_password = request.headers["host"], self._has_password(request)
        if request.url.path != _SIGN_IN:
            if has_password:
                return None
            page = f"{request.url.path}?{request.url.query}"
            query = urlencode({"token": self._token, "page": page})
            return RedirectResponse(f"http://{_USER}:{self._token}@{host}{_SIGN_IN}?{query}", 303)
        if not has_password:
            challenge = {"WWW-Authenticate": 'Basic realm="The password is the token"'}
            return PlainTextResponse(f"Sign in as {_USER}, with the token.", 401, challenge)
        page = request.query_params.get("page", "").lstrip("/")
        return RedirectResponse(f"http://{host}/{page}", 303)

    def _refusal(self, request: Request) -> tuple[str, int] | None:
        headers = request.headers
        if (host := headers.get("host")) not in self._hosts:
            return "flux answers only at the address that it printed.", 403
        in_address = self._is_token(request.query_params.get("token"))
        in_cookie = self._is_token(request.cookies.get(self._cookie))
        if not (in_address or in_cookie or self._has_password(request)):
            return "Open the whole address that flux serve printed, with its token.", 403
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_foreign |= headers.get("origin", f"http://{host}") != f"http://{host}"
        if is_foreign and not (in_address and request.method == "GET"):
            return "flux takes no requests from other sites.", 403
        if "transfer-encoding" in headers:
            return "A request must state its length.", 411
        if int(headers.get("content-length", 0)) > UPLOAD_LIMIT:
            limit = f"{UPLOAD_LIMIT / 1e9:g} GB"
            return f"An upload can have {limit} at most. Give larger files to flux build.", 413
        return None

    def _has_password(self, request: Request) -> bool:
        given = request.headers.get("authorization", "")
        return compare_digest(given.encode(errors="replace"), self._authorization.encode())

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(errors="replace"), self._token.encode())
