"""What the routes of every feature share: problem documents, size limits and dependencies."""
