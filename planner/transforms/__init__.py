"""Each turns a task into a simpler one, and gives the way back for its plans."""
