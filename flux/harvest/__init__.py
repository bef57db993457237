"""The parts of a harvest that need the rest of flux; the sources are in `seeds`."""
