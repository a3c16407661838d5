"""The HTTP door, `grade serve`. Its modules need the `service` extra."""
