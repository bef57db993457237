"""The tables of posts/*.sqlite that let extraction go on from where it was: see docs/store.md."""

from sqlite3 import Connection

SCHEMA = """
CREATE TABLE IF NOT EXISTS readings (  -- one for each capture of a blog
    id INTEGER PRIMARY KEY,
    blog TEXT NOT NULL,
    capture INTEGER NOT NULL,
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    time REAL NOT NULL,
    status INTEGER NOT NULL,
    page INTEGER,              -- the hashed key of its URL, if it is a page
    is_post INTEGER NOT NULL,  -- by the look of its URL
    unread INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS readings_by_blog ON readings (blog);
CREATE INDEX IF NOT EXISTS readings_by_page ON readings (page) WHERE page NOT NULL;
CREATE TABLE IF NOT EXISTS pieces (
    id INTEGER PRIMARY KEY,
    reading INTEGER NOT NULL,
    blog TEXT NOT NULL,
    kind TEXT NOT NULL,        -- the class of its value
    label TEXT,
    value BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS pieces_by_reading ON pieces (reading);
CREATE INDEX IF NOT EXISTS pieces_by_kind ON pieces (blog, kind, label);
CREATE TABLE IF NOT EXISTS links (key INTEGER, piece INTEGER, PRIMARY KEY (key, piece))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_piece ON links (piece);
CREATE TABLE IF NOT EXISTS pending (blog TEXT, key INTEGER, PRIMARY KEY (blog, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS profiles (blog TEXT, name TEXT, value BLOB, PRIMARY KEY (blog, name));
CREATE TABLE IF NOT EXISTS outlines (  -- what each post has from, and gives to, the whole blog
    blog TEXT,
    id TEXT,
    anchor INTEGER NOT NULL,   -- a key of the pieces that it is made of
    names TEXT NOT NULL,       -- such as "users/1 tags/7"
    blocks BLOB NOT NULL,
    marks TEXT,
    PRIMARY KEY (blog, id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS outlines_by_anchor ON outlines (anchor);
CREATE TABLE IF NOT EXISTS leftovers (  -- what merging left out
    blog TEXT, anchor INTEGER, url TEXT, reason TEXT, detail TEXT, times INTEGER
);
CREATE INDEX IF NOT EXISTS leftovers_by_anchor ON leftovers (blog, anchor)
"""


def forget_extraction(database: Connection, blog: str) -> None:
    """The next extraction then reads all of the blog's captures. Its posts stay."""
    theirs = "SELECT id FROM pieces WHERE blog = ?"
    database.execute(f"DELETE FROM links WHERE piece IN ({theirs})", (blog,))
    for table in ("readings", "pieces", "pending", "profiles", "outlines", "leftovers", "blogs"):
        database.execute(f"DELETE FROM {table} WHERE blog = ?", (blog,))
