"""Taggers, their training and the shipped weights."""
