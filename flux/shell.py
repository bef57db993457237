"""Commands that flux suggests, written so that they can be pasted into the user's terminal."""

import re
import shlex
import sys

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def shell_word(word: str) -> str:
    """`word` as one argument. The command prompt of Windows knows only double quotes."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # Backslashes before a quote are doubled. A doubled quote keeps | and & quoted for the prompt.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
