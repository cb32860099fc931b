"""Self-training hidden Markov models that find genes and CpG islands in a genome."""
