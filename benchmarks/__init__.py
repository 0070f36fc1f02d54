"""Side-by-side timings, noise studies and the full-size rehearsal."""
