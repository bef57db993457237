"""The options for drawing the posts of an audit."""

from dataclasses import dataclass

from flux.options import Options, option, seed_option


@dataclass(frozen=True, kw_only=True)
class AuditSample(Options):
    sample: int = option(100, "Posts to draw.", min=1)
    seed: int = seed_option()
