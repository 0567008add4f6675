"""The training inputs: fetching them and importing PotTS."""
