"""Data sets: reading, downloading and simulating them."""
