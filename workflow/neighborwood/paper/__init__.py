"""The published studies: their files, stand-ins, figures and claims."""
