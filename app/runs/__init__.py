"""Scoring requests and the stored runs they leave."""
