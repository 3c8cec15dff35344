"""`plan compare`: several planners on several tasks, with results that can be saved and resumed."""
