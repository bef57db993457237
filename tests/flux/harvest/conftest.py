from tests.flux.cli.in_process import run_fixture  # noqa: F401
from tests.seeds.command import harvest_fixture  # noqa: F401
