"""Compares protoreach with SPIN and Rumur on the same models in one run, and prints Markdown."""
