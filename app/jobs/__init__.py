"""Long work as durable workflows: bulk tagging, training and rescoring."""
