"""Tables as wholes: their typed columns, their total rows, and SQL on them."""
