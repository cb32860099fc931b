"""Users' own models of DNA, and forced alignment with any model whose states have labels."""
