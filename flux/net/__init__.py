"""Polite and safe HTTP: pacing, robots.txt, the address guard, limits and opt-outs."""
