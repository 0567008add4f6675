"""Pre-annotation for annotation tools."""
