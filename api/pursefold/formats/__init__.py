"""Files in and out, one module a format: bytes on one side, plain records on the other."""
