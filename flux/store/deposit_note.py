"""What a deposit's corpus.toml says beyond that of any corpus."""

from dataclasses import dataclass

from flux.options import Options, option

PAYLOAD = "data"  # the folder of a deposit that is its corpus, as BagIt names it
POSTS = "posts.jsonl"
BLOGS = "blogs.csv"
WHOLE_BLOGS = "whole_blogs.json"  # the figures that its blogs had in the corpus


@dataclass(frozen=True, kw_only=True)
class DepositNote(Options):
    flux: str = option("", "The version that made the deposit.")
    citation: str = option("", "How the deposit is cited.")
    posts_sha256: str = option("", "The checksum of its posts.")
    headings: int = option(0, "The posts that are there only above their comments.", min=0)
