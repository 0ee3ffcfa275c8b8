"""Alarms for batches, from a frozen scorer and a baseline of ordinary batches."""
