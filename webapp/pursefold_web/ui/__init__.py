"""What all pages share: rendering, forms, guards and writes."""
