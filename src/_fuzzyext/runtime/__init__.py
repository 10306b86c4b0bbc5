"""Threads, scratch memory and Ctrl-C."""
