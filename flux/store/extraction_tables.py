"""The tables of posts/*.sqlite that let an update extract only what has changed.

`flux.posts.pieces` and `flux.posts.outline_store` use them.
docs/internals/store.md explains the method.
"""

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
CREATE TABLE IF NOT EXISTS outlines (  -- each post's block hashes, marks and named ids
    blog TEXT,
    id TEXT,
    anchor INTEGER NOT NULL,   -- a key of the bundle that the post was merged from
    names TEXT NOT NULL,       -- such as "users/1 tags/7"
    blocks BLOB NOT NULL,
    marks TEXT,
    language TEXT,             -- the likeliest, if the post is long enough to tell
    PRIMARY KEY (blog, id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS outlines_by_anchor ON outlines (anchor);
CREATE TABLE IF NOT EXISTS leftovers (  -- the skips that merging a bundle gave
    blog TEXT, anchor INTEGER, url TEXT, reason TEXT, detail TEXT, times INTEGER
);
CREATE INDEX IF NOT EXISTS leftovers_by_anchor ON leftovers (blog, anchor)
"""


def forget_extraction(database: Connection, blog: str) -> None:
    """Make the next extraction read all of the blog's captures again. The stored posts stay."""
    pieces_of_blog = "SELECT id FROM pieces WHERE blog = ?"
    database.execute(f"DELETE FROM links WHERE piece IN ({pieces_of_blog})", (blog,))
    for table in ("readings", "pieces", "pending", "profiles", "outlines", "leftovers", "blogs"):
        database.execute(f"DELETE FROM {table} WHERE blog = ?", (blog,))
