"""Help pages for people who are not programmers: no Python types, braces or inequalities."""

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

# The commands. Each is a module here with a function, or a Typer group, called `command`.
PURPOSES = {
    "Start": ("demo", "serve"),
    "Find blogs": ("find", "harvest", "detect"),
    "Build and keep a corpus": ("build", "update", "status", "check"),
    "Review and correct it": ("report", "curate", "audit", "remove"),
    "Ask it questions": (
        "search", "count", "collocations", "keywords", "new-words", "word", "label", "subcorpus",
        "annotate",
    ),
    "Take it elsewhere": ("export", "study", "cite", "validate"),
    "Work on archives, without a corpus": ("extract", "mine"),
}  # fmt: skip

_TYPE = re.compile(r" <\S*>$")
_CHOICES = re.compile(r"[<\[](\S+\|\S+)[>\]]$")


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for purpose, names in PURPOSES.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(limit=100))
                for name in names
                if name in self.commands
            ]
            with formatter.section(purpose):
                formatter.write_dl(rows)


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [re.sub(r"\{(\w+)\.*\}", r"\1", piece) for piece in pieces]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            parameters = (p for p in self.get_params(ctx) if p.param_type_name == kind)
            records = filter(None, (parameter.get_help_record(ctx) for parameter in parameters))
            if rows := [(_name(name), _explanation(text)) for name, text in records]:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl(rows)


def _name(name: str) -> str:
    return _TYPE.sub("", _CHOICES.sub(r"\1", name)).removesuffix("...")


def _explanation(text: str) -> str:
    text, _, notes = text.partition("  [")
    default = re.search(r"default: (.*?)(?:\.0)?[;\]]", notes)
    return f"{text} Default: {default[1]}." if default else text
