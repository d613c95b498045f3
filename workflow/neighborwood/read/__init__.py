"""Files as users save them, read into tables whose errors name file, column and row."""
