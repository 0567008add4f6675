"""Pages under `/ui`, rendered on the server over the same services as the routes."""
