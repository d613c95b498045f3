"""The report of a stem map. It renders what earlier stages computed."""
