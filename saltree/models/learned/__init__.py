"""The cue that a classifier gives, and classifiers as plain data."""
