"""The file names that wget, HTTrack and static exporters give to a blog's addresses."""

import re

# The page of a folder. HTTrack adds a hash for each query, and a number where names collide.
INDEX_FILE = r"index(?:[0-9a-f]{4})?(?:-\d{1,3})?\.(?:html?|xml|json)"

# wget keeps the query in the name, after `@` on Windows, and may add `.html` to it.
_QUERY_IN_NAME = re.compile(r"(?:[?@]|%3[Ff])(\w+(?:=|%3[Dd])[^/]*?)(?:\.html)?$")
_PLAIN_INDEX = re.compile(r"(?<![^/])index\.(?:html?|xml|json)$")
_ANY_INDEX = re.compile(rf"(?<![^/]){INDEX_FILE}$")


def address_of_file(name: str) -> str:
    """The path and query that were saved as `name`: `a/?p=5` for `a/index.html@p=5.html`.

    `name` is a file's path, or a link to the file without its fragment.
    """
    found = _QUERY_IN_NAME.search(name)
    if not found:
        return _PLAIN_INDEX.sub("", name)
    query = re.sub("%3[Dd]", "=", found[1]).replace("%26", "&")
    return f"{_ANY_INDEX.sub('', name[: found.start()])}?{query}"
