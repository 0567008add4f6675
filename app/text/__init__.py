"""Tokens, spans and opinions; the tokeniser, the normaliser and alignment."""
