"""How good a picture of a face is: whether to enroll it, which frame to use, and what to advise."""
