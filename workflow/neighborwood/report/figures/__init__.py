"""The figures of a stem map."""
