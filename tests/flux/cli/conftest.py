from tests.flux.cli.in_process import run_fixture  # noqa: F401
