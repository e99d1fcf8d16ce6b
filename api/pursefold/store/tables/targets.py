"""What envelopes aim for."""
