"""What all reports are made of: HTML parts, wording, and the style of figures."""
