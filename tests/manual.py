"""The commands of the manual, read from its pages and run."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from flux.cli import application

LOCAL = ["--allow-private", "--delay", "0"]


def blocks(path, language):
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", path.read_text(encoding="utf-8"))
    return [text for name, text in fenced if language in (name, None)]


def commands(path, language=None):
    """The arguments of each flux command, and the file that its output goes to."""
    for block in blocks(path, language):
        for line in block.replace("\\\n", " ").splitlines():
            for part in line.split(" | "):
                if part.startswith(("flux ", "scripts/flux ")):
                    words = shlex.split(part, comments=True)[1:]
                    yield (words[:-2], words[-1]) if ">" in words else (words, None)


def follow(path, only=lambda words: True, **replaced):
    printed = {}
    for words, output in commands(path, "sh"):
        if not only(words):
            continue
        words = [new for word in words for new in replaced.get(word, [word])]
        assert words[0] not in ("find", "harvest") or "--endpoint" in words
        local = LOCAL if words[0] in ("build", "detect", "find") else []
        done = CliRunner().invoke(application(), [*words, *local], catch_exceptions=False)
        assert done.exit_code == 0, (words, done.output)
        printed.setdefault(words[0], done.stdout)
        if output:
            Path(output).write_text(done.stdout, encoding="utf-8")
    assert printed, path
    return printed
