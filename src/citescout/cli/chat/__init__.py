"""`citescout chat`: a conversation in the terminal, full-screen or line by line."""
