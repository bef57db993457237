"""Help pages for people who are not programmers: no Python types, braces or inequalities."""

import re
from typing import Any

from typer.core import TyperCommand

_TYPE = re.compile(r" <\S*>$")
_CHOICES = re.compile(r"[<\[](\S+\|\S+)[>\]]$")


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
