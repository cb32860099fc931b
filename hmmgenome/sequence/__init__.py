"""DNA, genomes and features. Coordinates are 0-based and half-open. Knows nothing of HMMs."""
