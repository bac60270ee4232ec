"""How much one file or input may ask of us. Each is far above real use; see docs/documents.md."""

MEGABYTE = 1_000_000

FILE_BYTES = 100 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
"""The contents of one Office file or book, and the text taken out of one file."""
EXTRACTION_SECONDS = 120
"""For one file, and again for each `TIMED_PAGES` of a PDF and each page that needs OCR."""
TIMED_PAGES = 500
OCR_PAGES = 1000
MERGED_CHARACTERS = 20_000_000
"""What one table may grow by when each merged cell is repeated in the places that it covers."""
EXTRACTION_MEMORY = 4000 * MEGABYTE
FOLDER_DEPTH = 64
GITIGNORE_CHARACTERS = 1_000_000
HEADING_CHARACTERS = 200
"""A longer heading is cut short in the trail only; the passage keeps all of it."""
PATTERN_CHARACTERS = 1000
PATTERN_REPEATS = 100_000
"""The product of a regular expression's counted repeats, which its compiler unrolls."""
REGEX_SECONDS = 5
TABLE_CHARACTERS = 30_000_000
"""Of a CSV file whose rows are all held in memory, to be counted or queried."""
TABLE_COLUMNS = 500
QUERY_CHARACTERS = 4000
QUERY_SECONDS = 10
QUERY_VALUE_BYTES = 100_000
QUERY_ROWS = 60
QUERY_RESULT_CHARACTERS = 4000
