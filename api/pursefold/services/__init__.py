"""The operations. Every rule about what a caller may do to a budget lives here or below."""
