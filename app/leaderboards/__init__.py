"""Boards, their gold, submissions and honest ranks."""
