"""Readers and writers of files: bytes on one side, plain records on the other."""
