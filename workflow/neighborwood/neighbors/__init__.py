"""Who is whose neighbor: the pair search and the segment vectors."""
