"""The options that filter a mining run's output."""

from dataclasses import dataclass

from flux.options import OptionError, Options, option


@dataclass(frozen=True, kw_only=True)
class Filters(Options):
    clean: bool = option(False, "Repair schema.org terms, and drop doubtful values.")
    max_domain_share: float | None = option(
        None,
        "Cap a domain's share of the pages with quads, such as 0.05.",
        min=0,
        max=1,
        metavar="SHARE",
    )
    min_rank: float | None = option(
        None, "Only hosts with this PageRank; the average host has 1.", min=0, metavar="RANK"
    )
    entities: tuple[str, ...] = option(
        (),
        "Write the entities of these types, such as Product, as CSV.",
        split_at=",",
        metavar="TYPE",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "entities", tuple(dict.fromkeys(self.entities)))
        if self.max_domain_share == 0:
            raise OptionError(self.options()["max_domain_share"], "must be above 0, such as 0.05.")
