"""Tag opinions in German tweets and score span and coreference output."""
