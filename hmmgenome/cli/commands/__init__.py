"""One module per command, each holding a click command of the module's name.

`--help` imports them all, so they import NumPy and the models only inside their functions.
"""
