"""Real WordPress sites on one MariaDB, on loopback, for tests and benchmarks.

    from tests.lab.content import Comment, Post, many_posts, read_export
    from tests.lab.truth import shortfalls
    from tests.lab.wordpress import GUISES, Guise, start_lab

    with start_lab() as lab:                       # in a test, the fixture `lab`
        site = lab.site([Post("Title", "Text", comments=[Comment("Ben", "Hello")])], blogname="X")
        with site.serve(Guise(closed=["rest"]), address="127.0.0.2", path="/blog/") as blog:
            ...                                    # crawl blog.url
            assert not shortfalls(records, blog.truth())
            assert len(blog.requests()) < 25

            [new] = site.add_posts(many_posts(1))
            site.add_comments(new, [Comment("Cem", "Later")])
            site.php("wp_update_post(['ID' => $data, 'post_content' => 'Changed']);", new)
            site.php("wp_delete_post($data, true);", new)
            blog.wear(GUISES["german-html-only"])  # the same URL in another guise

A site is a database, and costs a fraction of a second. A blog is one PHP server for a site; a site
may have several at once. The fixture `theme_test_site` is shared, so do not edit it.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.support import program, require

HERE = Path(__file__).resolve().parent
INSTALLED = Path("/usr/share/wordpress")
PACKAGES = (
    "wordpress wordpress-l10n wordpress-theme-twentytwentyone wordpress-theme-twentytwentytwo "
    "wordpress-theme-twentytwentythree mariadb-server php-cli php-mysql php-xml php-mbstring"
)
_NEEDED = ["languages/de_DE.mo", *(f"themes/twentytwenty{n}" for n in ("one", "two", "three"))]
_PHP = ["php", "-d", "display_errors=0", "-d", "log_errors=1", "-d", "memory_limit=1G"]


@dataclass(frozen=True)
class Guise:
    """How a site presents itself. Nothing of it is stored in the database."""

    theme: str = "twentytwentyone"  # classic; twentytwentytwo and -three are block themes
    permalinks: str = "/%year%/%monthnum%/%day%/%postname%/"
    locale: str = "en_US"
    closed: Sequence[str] = ()  # of rest, rest-users, rest-comments, sitemap and feed
    options: Mapping[str, object] = field(default_factory=dict)  # WordPress's own
    plugin: str = ""  # PHP that runs on each request, such as calls of add_filter()


GUISES = {
    "open": Guise(),
    "plain-permalinks": Guise("twentytwentythree", ""),
    "block-theme-no-api": Guise("twentytwentythree", "/%postname%/", closed=["rest"]),
    "german-html-only": Guise(
        permalinks="/%year%/%monthnum%/%postname%/",
        locale="de_DE",
        closed=["rest", "sitemap", "feed"],
        options={"date_format": "j. F Y"},
    ),
}


class Request(NamedTuple):
    method: str
    target: str  # path and query
    time: float
    headers: dict[str, str]  # names in lower case


@contextmanager
def start_lab():
    """Start MariaDB and install WordPress, in a temporary folder that only this user can enter."""
    remedy = f"WordPress is missing: apt-get install {PACKAGES}"
    require(all((INSTALLED / "wp-content" / name).exists() for name in _NEEDED), remedy)
    server = program("mariadbd", PACKAGES)
    modules = subprocess.check_output([program("php", PACKAGES), "-m"], text=True).split()
    require({"mysqli", "xml", "mbstring"} <= set(modules), remedy)
    # Not below TMPDIR, which may be too long for the path of a socket.
    with tempfile.TemporaryDirectory(prefix="flux-lab-", dir="/tmp") as folder:
        root = Path(folder)
        (root / "db").mkdir()
        command = [
            server, "--no-defaults", f"--datadir={root}/db", f"--socket={root}/db.sock",
            "--skip-networking", "--skip-grant-tables", "--skip-innodb",
            "--default-storage-engine=MyISAM", *["--user=root"] * (os.geteuid() == 0),
        ]  # fmt: skip
        with _running(command, root / "db.log", lambda _: _listening(root / "db.sock")):
            # A few of Debian's links dangle, which cp reports as a failure.
            subprocess.run(["cp", "-rL", INSTALLED, root / "wp"], stderr=subprocess.DEVNULL)
            shutil.copyfile(HERE / "wp-config.php", root / "wp/wp-config.php")
            yield Lab(root)


class Lab:
    def __init__(self, root):
        self.root = root
        self.numbers = count(1)
        self._sql("CREATE DATABASE blank CHARACTER SET utf8mb4")
        Site(self, "blank").php("lab_install();", LAB_INSTALL="1")
        self._tables = self._sql("SHOW TABLES FROM blank").split()

    def site(self, posts=(), **options):
        """A new site with these posts and WordPress options.

        By default it is seven hours behind UTC, and shows five threads of comments on a page.
        """
        name = f"site{next(self.numbers)}"
        copies = (
            f"CREATE TABLE {name}.{t} LIKE blank.{t}; INSERT {name}.{t} SELECT * FROM blank.{t};"
            for t in self._tables
        )
        self._sql(f"CREATE DATABASE {name} CHARACTER SET utf8mb4; {''.join(copies)}")
        site = Site(self, name)
        if options:
            site.php("foreach ($data as $name => $value) update_option($name, $value);", options)
        if posts:
            site.add_posts(posts)
        return site

    def _sql(self, statements):
        client = ["mariadb", "--no-defaults", "-S", self.root / "db.sock", "-N", "-e", statements]
        return subprocess.check_output(client, text=True)


class Site:
    def __init__(self, lab, database):
        self.root, self.database, self._numbers = lab.root, database, lab.numbers

    def php(self, code, data=None, **environment):
        """Run `code` inside WordPress, with `data` as `$data`, and give back what it returns."""
        done = subprocess.run(
            [*_PHP, HERE / "run.php"],
            input=json.dumps({"code": code, "data": data}, default=asdict),
            cwd=self.root / "wp",
            env=os.environ | {"LAB_DATABASE": self.database} | environment,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode or not done.stdout or done.stdout.startswith("<"):
            raise RuntimeError(f"PHP failed: {done.stderr[-2000:]}{done.stdout[-2000:]}")
        return json.loads(done.stdout)

    def add_posts(self, posts):
        """The ids of the new posts."""
        return self.php("return lab_add_posts($data);", list(posts))

    def add_comments(self, post_id, comments, parent=0):
        """The ids of the new comments, without those of their replies."""
        return self.php("return lab_add_comments(...$data);", [post_id, parent, list(comments)])

    @contextmanager
    def serve(self, guise=GUISES["open"], *, address="127.0.0.1", port=0, path="/", origin=None):
        """Serve the site below `path`. `origin` is what it calls itself behind a proxy."""
        assert address.startswith("127.") and path.startswith("/") and path.endswith("/")
        folder = self.root / f"blog{next(self._numbers)}"
        link = folder / f"www{path}"
        link.parent.mkdir(parents=True)
        link.symlink_to(self.root / "wp")
        command = [*_PHP, "-d", "opcache.enable_cli=1", "-q", "-S", f"{address}:{port}"]
        with _running(
            [*command, "-t", folder / "www", HERE / "router.php"],
            folder / "php.log",
            lambda said: re.search(r"\((http://\S+)\) started", said),
            LAB_DATABASE=self.database,
            LAB_GUISE=str(folder / "guise.json"),
            LAB_LOG=str(folder / "requests"),
        ) as started:
            yield Blog(self, folder, guise, started[1], (origin or started[1]) + path)


class Blog:
    """A site as it is being served. `url` ends in a slash; `server` is the real origin."""

    def __init__(self, site, folder, guise, server, url):
        self.site, self.server, self.url, self._folder = site, server, url, folder
        self.wear(guise)
        self.forget_requests()

    def wear(self, guise):
        assert set(guise.closed) <= {"rest", "rest-users", "rest-comments", "sitemap", "feed"}
        (self._folder / "guise.json").write_text(json.dumps(asdict(guise) | {"home": self.url}))

    def requests(self):
        lines = (self._folder / "requests").read_text().splitlines()
        return [Request(*json.loads(line)) for line in lines]

    def forget_requests(self):
        (self._folder / "requests").write_text("")

    def truth(self):
        """The public posts in the database, by id, each with its `url` and approved `comments`."""
        return self.site.php("return lab_truth();", LAB_GUISE=str(self._folder / "guise.json"))


@contextmanager
def _running(command, log, ready, **environment):
    """Run a server, and yield the first true answer of `ready` to what it has printed."""
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 60
        while not (answer := ready(said := log.read_text(errors="replace"))):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start: {said}")
            time.sleep(0.02)
        yield answer
    finally:
        server.kill()  # its files are about to be deleted
        server.wait()


def _listening(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
