"""An edition changes with the code that it names, and with nothing else."""

import shutil
import subprocess
import sys

import pytest

from flux import editions
from flux.editions import edition

FILES = {
    "flux/__init__.py": "",
    "flux/work/__init__.py": "",
    "flux/work/inner/rules.toml": "a = 1\nb = 2\n",
    "flux/single.py": "raise SystemExit('an edition imports nothing')\n",
    "flux/other.py": "",
}


def installed_edition(folder, changes):
    """The edition in a small installation, which has `FILES` with these changes."""
    for name, text in (FILES | changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    shutil.copy(editions.__file__, folder / "flux")
    program = "from flux.editions import edition; print(edition(['flux.work', 'flux.single']))"
    return subprocess.check_output([sys.executable, "-S", "-c", program], cwd=folder)


@pytest.mark.parametrize(
    ("changes", "is_stale"),
    [
        ({"flux/single.py": ""}, True),
        ({"flux/work/inner/rules.toml": "a = 1\nb = 3\n"}, True),
        ({"flux/work/new.py": "NEW = True"}, True),
        ({"flux/other.py": "NEW = True"}, False),
        ({"flux/work/inner/rules.toml": "a = 1\r\nb = 2\r\n"}, False),
        ({"flux/work/__pycache__/a.pyc": "x", "flux/work/.DS_Store": "x"}, False),
    ],
)
def test_only_a_change_to_the_named_code_makes_work_stale(tmp_path, changes, is_stale):
    before = installed_edition(tmp_path / "before", {})
    assert (installed_edition(tmp_path / "after", changes) != before) == is_stale


def test_libraries_and_values_count():
    found = [edition([]), edition([], ["lxml"]), edition([], values=["a", "b"])]
    assert len({*found, edition([], values=["ab"])}) == 4


def test_a_module_that_has_moved_is_an_error():
    with pytest.raises(FileNotFoundError):
        edition(["flux.no_such_module"])
