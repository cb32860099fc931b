"""What every layer stands on: errors, compilation, threads and the Baum-Welch loop."""
