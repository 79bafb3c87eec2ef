"""Recordings of sensors: taking them, reading them, and cutting them into windows of features."""
