"""Tagging requests."""
