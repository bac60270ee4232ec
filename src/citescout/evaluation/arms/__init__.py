"""The strategies that can be compared. Each turns a question into an `ArmResult`."""
