"""Copying a Confluent-compatible registry into PostgreSQL, or back out, with its ids."""
