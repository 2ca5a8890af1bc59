"""The process that runs a framework, and the driver's end of the line to it."""
