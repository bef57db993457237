"""Posts as TEI P5, the schema that they follow, and its validator."""
