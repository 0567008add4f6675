"""Reruns the experiments of the thesis, and prints our values beside the published ones."""
