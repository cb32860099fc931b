"""Files in and out. The only code that counts positions from 1."""
