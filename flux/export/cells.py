"""Cells for tables that people open in spreadsheets."""

_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def safe_cell(value: object) -> object:
    """`value`, with an apostrophe in front if a spreadsheet would run it as a formula."""
    if isinstance(value, str) and (value[:1] in ("\t", "\r") or value.lstrip()[:1] in _FORMULA):
        return f"'{value}"
    return value
