"""The corpus configuration with which NoSketch Engine compiles a vertical file."""

from collections.abc import Mapping, Sequence

from babel import Locale

from flux.corpus.texts.text import LIST_COLUMNS

_HEAD = """\
# For NoSketch Engine. Make PATH and the file at the end of VERTICAL absolute.
# Then run: compilecorp --no-ske THIS_FILE
NAME "{name}"
PATH "{name}/"
VERTICAL "| sed -E {script} {file}"
ENCODING "UTF-8"
LANGUAGE "{language}"
DOCSTRUCTURE "text"

ATTRIBUTE word
{columns}ATTRIBUTE lc {{
    LABEL "word (lowercase)"
    DYNAMIC utf8lowercase
    DYNLIB internal
    ARG1 "C"
    FUNTYPE s
    FROMATTR word
    DYNTYPE index
    TRANSQUERY yes
}}
"""
_MULTIPLE = ' {\n        MULTIVALUE yes\n        MULTISEP "|"\n    }'
# Manatee reads no XML entities, and wants a backslash before a quote in an attribute. A token that
# it would take for markup stays escaped. \x22 is the double quote, which no setting can hold.
_UNESCAPE = (
    r"/^</s/\\/\\\\/g; /^</s/&quot;/\\\x22/g; "
    r"/^&lt;([!?]|\/?({tags})\/?&gt;)/!{{s/&lt;/</g; s/&gt;/>/g}}; s/&amp;/\&/g"
)


def manatee_configuration(
    name: str,
    file: str,
    columns: Sequence[str],
    structures: Mapping[str, Sequence[str]],
    language: str,
) -> str:
    """`columns` follow the word, `structures` has each tag's attributes, `language` is a code."""
    head = _HEAD.format(
        name=name,
        columns="".join(f"ATTRIBUTE {column}\n" for column in columns),
        script=_quoted(_UNESCAPE.format(tags="|".join(structures))),
        file=_quoted(file),
        language=Locale("en").languages.get(language, language),
    )
    lines = [head]
    for tag, names in structures.items():
        attributes = [
            f"    ATTRIBUTE {name}{_MULTIPLE if name in LIST_COLUMNS else ''}" for name in names
        ]
        lines += [f"STRUCTURE {tag} {{", *attributes, "}"] if names else [f"STRUCTURE {tag}"]
    return "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    """For a shell, without the double quotes that `shlex.quote` uses."""
    return "'" + word.replace("'", r"'\''") + "'"
