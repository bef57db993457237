"""How a corpus is cited: in a line of text, in CITATION.cff, and in DataCite's metadata."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from flux.clean.licence import KINDS, parse_licence
from flux.corpus.texts.selection import Selection
from flux.creators import Creator
from flux.lines import json_line
from flux.settings import Settings
from flux.version import FLUX_VERSION
from tei.values import web_address

_ANONYMOUS = Creator("Anonymous")
_CC_VERSIONS = (None, "1.0", "2.0", "2.5", "3.0", "4.0")
_PORTED = re.compile(r"/\d\.\d/(?!deed|legalcode)\w")  # to a country's law; SPDX lacks most
_OTHER_SPDX = ("ODbL-1.0", "ODC-By-1.0", "PDDL-1.0", "MIT", "Apache-2.0")


class CorpusLicence(NamedTuple):
    name: str
    url: str | None = None
    spdx: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """A licence that flux does not know is passed on as it is written."""
        kind, version = parse_licence(text)
        if kind == "cc0":
            return cls("CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0")
        is_by = kind in KINDS and kind.startswith("by")
        if is_by and version in _CC_VERSIONS and not _PORTED.search(text):
            version = version or "4.0"
            url = f"https://creativecommons.org/licenses/{kind}/{version}/"
            return cls(f"CC {kind.upper()} {version}", url, f"CC-{kind.upper()}-{version}")
        for spdx in _OTHER_SPDX:
            if text.lower() == spdx.lower():
                return cls(spdx, f"https://spdx.org/licenses/{spdx}.html", spdx)
        return cls(text, web_address(text))


@dataclass(frozen=True, slots=True, kw_only=True)
class Citation:
    title: str
    creators: tuple[Creator, ...]
    version: str
    description: str
    licence: CorpusLicence | None
    year: str  # of the last capture: the day of writing would change the bytes

    @classmethod
    def of(cls, settings: Settings, last_capture: str | None, part: str = "") -> Self:
        """`part` names a subcorpus, and becomes the subtitle."""
        name = _one_line(settings.name) or Settings().name
        licence = _one_line(settings.corpus_licence)
        return cls(
            title=f"{name}: {_one_line(part)}" if part else name,
            creators=tuple(map(Creator.parse, settings.creators)),
            version=_one_line(settings.corpus_version),
            description=(settings.description or "").strip(),
            licence=CorpusLicence.parse(licence) if licence else None,
            year=(last_capture or "")[:4],
        )

    def __str__(self) -> str:
        title = f"{self.title} (Version {self.version})" if self.version else self.title
        names, year = "; ".join(each.name for each in self.creators), self.year or "n.d."
        if names:
            return f"{names} ({year}). {title} [Data set]. Built with flux {FLUX_VERSION}."
        return f"{title} [Data set]. ({year}). Built with flux {FLUX_VERSION}."

    def cff(self) -> str:
        """In Citation File Format 1.2.0."""
        licence = self.licence or CorpusLicence("")
        head = {
            "cff-version": "1.2.0",
            "message": "If you use this corpus, please cite it as below.",
            "type": "dataset",
            "title": self.title,
            "version": self.version,
            "abstract": self.description,
            "license": licence.spdx,
            "license-url": None if licence.spdx else licence.url,
        }
        authors = ("  - " + "    ".join(_yaml(_cff_author(each))) for each in self._credited)
        return "".join([*_yaml(head), "authors:\n", *authors])

    def datacite(
        self, method: str, sizes: Sequence[str], language: str | None, captured: Sequence[str]
    ) -> dict[str, Any]:
        """In the JSON of DataCite's schema 4.5. The repository adds the DOI, and itself."""
        texts = {"Abstract": self.description, "Methods": method}
        record = {
            "schemaVersion": "http://datacite.org/schema/kernel-4",
            "types": {"resourceTypeGeneral": "Dataset", "resourceType": "Text corpus"},
            "titles": [{"title": self.title}],
            "creators": list(map(_datacite_creator, self._credited)),
            "publisher": {"name": "(:tba)"},  # DataCite's code for "to be announced"
            "publicationYear": self.year,
            "version": self.version,
            "language": language,
            "dates": [{"date": "/".join(captured), "dateType": "Collected"}] if captured else None,
            "descriptions": [
                {"description": text, "descriptionType": kind}
                for kind, text in texts.items()
                if text
            ],
            "rightsList": self.licence and [_datacite_rights(self.licence)],
            "sizes": list(sizes),
            "formats": ["application/tei+xml"],
        }
        return _filled(record)

    @property
    def _credited(self) -> tuple[Creator, ...]:
        """Both formats demand a creator."""
        return self.creators or (_ANONYMOUS,)


def subcorpus_title(name: str | None, selection: Selection) -> str:
    """What a citation says of a resolved selection. It is empty for the whole corpus."""
    if not (filters := selection.described()):
        return ""
    return f"subcorpus {name} ({filters})" if name else f"subcorpus ({filters})"


def _cff_author(creator: Creator) -> dict[str, str | None]:
    if not creator.is_person:
        return {"name": creator.name}
    names = {"family-names": creator.family, "given-names": creator.given}
    return {**names, "orcid": creator.orcid, "affiliation": creator.affiliation}


def _datacite_creator(creator: Creator) -> dict[str, Any]:
    orcid = {"nameIdentifier": creator.orcid, "nameIdentifierScheme": "ORCID"}
    record = {
        "name": creator.name,
        "nameType": creator.is_person and "Personal",
        "familyName": creator.given and creator.family,
        "givenName": creator.given,
        "nameIdentifiers": creator.orcid and [orcid | {"schemeUri": "https://orcid.org"}],
        "affiliation": creator.affiliation and [{"name": creator.affiliation}],
    }
    return _filled(record)


def _datacite_rights(licence: CorpusLicence) -> dict[str, Any]:
    spdx = {"rightsIdentifier": licence.spdx, "rightsIdentifierScheme": licence.spdx and "SPDX"}
    return _filled({"rights": licence.name, "rightsUri": licence.url, **spdx})


def _yaml(values: Mapping[str, str | None]) -> Iterator[str]:
    """A string of JSON is one of YAML too, and its quotes keep a version 1.10 from being 1.1."""
    for key, value in _filled(values).items():
        yield f"{key}: {json_line(value)}"


def _filled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
