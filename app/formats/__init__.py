"""A reader or writer per file format."""
