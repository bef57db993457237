"""The settings in a form. It changes only what was changed in it, however old its tab is."""

from pathlib import Path
from typing import Any

from flux.options import Option
from flux.pipeline.workspace import check_settings, existing_corpus
from flux.settings import Settings
from flux.web.page_request import PageRequest
from flux.web.runs import last_run

# A page must name no files and no services, so it can only take these back.
_TERMINAL_ONLY = ("rules", "endpoint")
_IN_FRONT = ("name", "lang", "contact")
# The first option of each group, in the order in which they are declared.
_GROUPS = {"creators": "How to cite it", "delay": "Downloading", "keep_template": "What to keep"}


def waiting_changes(folder: Path) -> dict[str, Any]:
    """The part of the last build's order that says how to read and keep, if it ended too soon."""
    order = run.order if (run := last_run(folder, "build")) else {}
    return {"changes": order.get("changes", {}), "reset": order.get("reset", [])}


def next_settings(folder: Path) -> Settings:
    """Those with which the next build would run."""
    corpus, waiting = existing_corpus(folder), waiting_changes(folder)
    settings = corpus.settings if corpus else Settings(name=folder.resolve().name)
    return settings.changed(Settings(**waiting["changes"]), waiting["reset"])


def chosen_changes(request: PageRequest) -> dict[str, Any]:
    """`waiting_changes` with those of the form, which has each field's old value as `was.NAME`."""
    settings, waiting = next_settings(request.folder), waiting_changes(request.folder)
    was = Settings.values_in_form(
        (key.removeprefix("was."), text) for key, text in request.values if key.startswith("was.")
    )
    changes = {
        name: value
        for name, value in Settings.values_in_form(request.values).items()
        if name not in _TERMINAL_ONLY and (name not in was or value != was[name])
    }
    reset = [name for name in request.all("reset") if name in _TERMINAL_ONLY]
    changed = settings.changed(Settings(**changes), reset)
    check_settings(changed, existing_corpus(request.folder), None)
    return {"changes": waiting["changes"] | changes, "reset": waiting["reset"] + reset}


def setting_controls(folder: Path) -> dict[str, Any]:
    """The values that templates/settings.html needs."""
    settings, groups = next_settings(folder), dict[str, list[Option]]()
    group: list[Option] = []
    for name, option in Settings.options().items():
        if name in _GROUPS:
            group = groups[_GROUPS[name]] = []
        if name not in _IN_FRONT + _TERMINAL_ONLY:
            group.append(option)
    return {
        "settings": settings,
        "setting_groups": groups,
        "terminal_settings": [name for name in _TERMINAL_ONLY if getattr(settings, name)],
    }
