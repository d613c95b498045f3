"""The Python interface: the functions that the rules call, on data in memory."""
