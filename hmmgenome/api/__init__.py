"""What the commands do, for Python: sequences in any form go in, and tables or records come out."""
