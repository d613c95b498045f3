"""From a stem map and its entry to the tidy study and its audit."""
