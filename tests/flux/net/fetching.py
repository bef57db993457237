"""Runs a client for the length of one test step."""

import asyncio
import socket

from flux.net.client import Client
from flux.settings import Settings


def names(**addresses):
    """A name server that knows only these names, with _ for a dot."""

    def lookup(hostname):
        if (found := addresses.get(hostname.replace(".", "_"))) is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return found.split()

    return lookup


def with_client(work, *, processes=1, lookup=None, robots_kept=512, **settings):
    async def run():
        chosen = Settings(**{"delay": 0, "timeout": 10, "allow_private": True} | settings)
        client = Client(
            chosen, processes=processes, lookup=lookup or names(), robots_kept=robots_kept
        )
        async with client:
            return await work(client)

    return asyncio.run(run())


async def visit(client, *urls, journal=None, **options):
    async with client.session(journal) as session:
        return [await session.fetch(url, **options) for url in urls]


def fetch_all(*urls, journal=None, options=None, **settings):
    """One after the other, in one session."""
    return with_client(
        lambda client: visit(client, *urls, journal=journal, **options or {}), **settings
    )


def fetch(url, **arguments):
    return fetch_all(url, **arguments)[0]


def fetch_at_once(*urls, **settings):
    """Each in a session of its own."""
    return with_client(
        lambda client: asyncio.gather(*(visit(client, url) for url in urls)), **settings
    )


class Notebook:
    """A journal in memory, which recalls the captures that it was made with."""

    def __init__(self, earlier=()):
        self.earlier = {(capture.method, capture.url): capture for capture in earlier}
        self.requests, self.captures = [], []

    def recall(self, method, url):
        return self.earlier.get((method, url))

    def before_request(self, url):
        self.requests.append(url)

    def record(self, capture):
        self.captures.append(capture)
