"""The custom post types in a blog's API: where each is listed, and how many posts it has."""

import re

from detect.api import api_url
from detect.post_types import is_custom_type
from extract.lists import rest
from flux.crawl.api.query import ApiQuery
from flux.crawl.visit import Visit, is_page, is_refusal

_COLLECTION = re.compile(r"[\w-]{1,60}", re.ASCII)


async def api_collections(visit: Visit, root: str) -> list[str]:
    """The names of the API's collections for the custom types that the user wants.

    Only a full check asks the API for its types. Other visits use those already known.
    """
    state = visit.state
    known = [name for name in state.versions if name not in ("posts", "comments")]
    if not (visit.full and (known or visit.settings.post_types)):
        return known
    types = await _api_types(visit, root)
    visit.set_doubt("types", "the API did not name its post types" if types is None else None)
    if types is None:
        return known
    wanted = {name: base for name, base in types.items() if visit.settings.wants_type(name)}
    for base in set(known) - set(wanted.values()):
        del state.versions[base]
        state.totals.pop(base, None)
    await count_in_api(visit, root)
    return [base for name, base in wanted.items() if name in state.type_counts]


async def count_in_api(visit: Visit, root: str) -> None:
    """Note in the crawl state how many posts each custom type has, for a request each."""
    for name, base in (await _api_types(visit, root) or {}).items():
        count = await ApiQuery(visit, root, base, _fields="id").count()
        if count:
            visit.state.type_counts[name] = count


async def _api_types(visit: Visit, root: str) -> dict[str, str] | None:
    """Each custom type with the name of its collection; None if the question was turned down."""
    answer = await visit.ask(api_url(root, "wp/v2/types"), optional=True)
    types = rest.read_json(answer.body) if is_page(answer) else None
    if not isinstance(types, dict):
        return None if is_refusal(answer) else {}
    collections = {}
    for name, about in types.items():
        if not (is_custom_type(name) and isinstance(about, dict)):
            continue
        base = rest.rendered(about, "rest_base")
        if about.get("rest_namespace", "wp/v2") == "wp/v2" and _COLLECTION.fullmatch(base):
            collections[name] = base
    return collections
