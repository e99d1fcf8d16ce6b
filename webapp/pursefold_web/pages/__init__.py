"""The dashboard's pages. ui/writes.py says how a page writes, and ui/forms.py how an error reaches its field."""
