"""A trust audit after AgentAudit (arXiv 2609.09875), computed by rule from findings."""
