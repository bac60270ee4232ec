"""How a table's caption begins, where the format doesn't mark it as one."""

import re

CAPTION = re.compile(
    r"(?i)(?:tab(?:le|leau|elle|ella|el|ela|la|\.)|exhibit|schedule|[cq]uadro|таблица|表)"
    r"\s?[A-Z]*[-.]?\d"
)
