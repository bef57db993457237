"""A corpus in the formats that other tools load."""
