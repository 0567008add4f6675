"""Tables, engine and migration at start."""
