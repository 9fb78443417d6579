"""Everything that proposes evidence. A bug here can lose an answer, but cannot falsify one."""
