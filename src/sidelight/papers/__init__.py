"""The two papers' methods and their reproductions. The default method never passes through here."""
