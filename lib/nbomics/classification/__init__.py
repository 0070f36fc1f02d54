"""The Data Analysis Protocol, its classifiers and its rankings."""
