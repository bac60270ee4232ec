"""A checked answer in a schema of your own. It needs a model."""

from pydantic import BaseModel, Field

from citescout import Scout


class Retention(BaseModel):
    days: int = Field(description="For how many days backups are kept")


answer = Scout("docs").ask("How long are backups kept?", response_format=Retention)
print(answer.status, answer.structured)
for citation in answer.citations:
    print(citation.reference)
