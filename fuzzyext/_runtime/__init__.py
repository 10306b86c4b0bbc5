"""What a call runs on: threads, progress, memory, files and optional libraries."""
