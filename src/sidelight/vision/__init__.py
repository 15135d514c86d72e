"""Decoding, aligning and measuring pictures of faces."""
