"""The installed version."""

from importlib.metadata import version

DISTRIBUTION = "flux-corpus"
FLUX_VERSION = version(DISTRIBUTION)
