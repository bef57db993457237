"""Polite and safe HTTP.

A request passes through these modules, from the caller down to the socket:

client           shares pacing, robots.txt and TLS among the sessions of one event loop
session          follows redirects, obeys robots.txt and retries, for one blog
sender           keeps the delays (`pacing`), and records each response in the journal
refusal_handler  waits while a whole platform or service refuses (`refusals`, `pauses`)
wire             makes one exchange, with an address that `resolver` has checked

`download` streams large archive files, and uses only the lower of these layers.
"""
