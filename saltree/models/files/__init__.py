"""Model files, and what earlier releases wrote into them."""
