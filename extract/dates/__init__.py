"""Dates as blogs write them, in any language and calendar."""
