"""From a question about all mechanisms to finite programs. Each reduction carries its proof."""
