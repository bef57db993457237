"""Mining web archives: one task for each file, then one merge for each worker."""
