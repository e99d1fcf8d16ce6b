"""The dashboard. Each module of pages has a `router`, which `routes.py` lists.

A page that only reads is a plain `def`, which FastAPI runs in a thread. One that writes is `async`, and hands its work
to `in_worker(..., writes=True)`. `forms.py` says how a refusal gets back to its field.
"""
