"""The options of the server."""

from dataclasses import dataclass

from flux.options import Options, option

USUAL_PORT = 3589  # the same each time, so that bookmarks last


@dataclass(frozen=True, kw_only=True)
class ServerOptions(Options):
    port: int | None = option(
        None,
        f"The port on 127.0.0.1; 0 for any. Default: {USUAL_PORT}, or another if that is in use.",
        min=0,
        max=65535,
    )
    browser: bool = option(True, "Only print the address.")
