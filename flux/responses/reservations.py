"""Whether what a site has reserved or signalled keeps a post out, under a corpus's settings."""

from collections.abc import Sequence

from flux.responses.signals import matching
from flux.settings import Settings


def binding_reservation(
    tdm_reserved: bool, signals: Sequence[str], settings: Settings
) -> str | None:
    """The first that the settings obey, in words for the user."""
    if tdm_reserved and not settings.keep_tdm_reserved:
        return "text and data mining is reserved"
    obeyed = matching(signals, settings.drop_signal)
    return f"the site signals {obeyed[0]}" if obeyed else None
