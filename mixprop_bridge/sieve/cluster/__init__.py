"""The sieve on partitions: fit on a sample, and count the rest. docs/large-data.md has proofs."""
