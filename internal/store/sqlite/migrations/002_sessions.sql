-- Sessions get the columns that they have in Postgres.
ALTER TABLE sessions ADD COLUMN agent_id TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN expires_at INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET agent_id = doc ->> 'agentId', expires_at = round(unixepoch(doc ->> 'expiresAt', 'subsec') * 1000);
