-- Sessions get the columns that they have in Postgres.
ALTER TABLE sessions ADD COLUMN agent_id TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN expires_at INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET agent_id = doc ->> 'agentId', expires_at = round(unixepoch(doc ->> 'expiresAt', 'subsec') * 1000);

-- Channels get tables of their own. store.UpgradeChannels moves those of format 1 there.
-- These two have created_at in microseconds, as it is their order.
CREATE TABLE message_servers (
  id         TEXT PRIMARY KEY,
  created_at INTEGER NOT NULL,
  doc        TEXT NOT NULL
) STRICT;

CREATE TABLE channels (
  id         TEXT PRIMARY KEY,
  server_id  TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  doc        TEXT NOT NULL
) STRICT;
CREATE INDEX channels_by_server ON channels (server_id, created_at);

CREATE TABLE channel_messages (
  seq        INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  channel_id TEXT NOT NULL,
  author_id  TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  text       TEXT NOT NULL,
  content    TEXT NOT NULL, -- JSON, without the text
  metadata   TEXT NOT NULL  -- JSON, or empty
) STRICT;
CREATE INDEX channel_messages_by_date ON channel_messages (channel_id, created_at);

-- It has every message up to its own highest rowid. A search adds the rest.
CREATE VIRTUAL TABLE channel_words USING fts5 (
  words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER channel_words_follow AFTER DELETE ON channel_messages BEGIN
  DELETE FROM channel_words WHERE rowid = old.seq;
END;
CREATE TRIGGER channel_words_follow_move AFTER UPDATE OF seq ON channel_messages BEGIN
  DELETE FROM channel_words WHERE rowid = old.seq;
END;

CREATE TABLE channel_changes (
  agent_id TEXT NOT NULL,
  id       TEXT NOT NULL,
  doc      TEXT NOT NULL,
  PRIMARY KEY (agent_id, id)
) STRICT;

-- The keys that have encrypted something here. A start without one of them is refused.
CREATE TABLE needed_keys (id TEXT PRIMARY KEY) STRICT;
-- The progress of a run that has ended is that of its evaluators, and is cleared once they have run.
CREATE INDEX runs_unevaluated ON runs (agent) WHERE ended_at IS NOT NULL AND progress IS NOT NULL;

-- The words of memories are indexed in memory.
DROP TABLE message_words;
DROP TABLE memory_words;
DROP TABLE message_words_cursor;

-- The user ids of people, and the links between their identities.
CREATE TABLE identities (
  id        TEXT PRIMARY KEY,         -- an entity; one without a row is a person by itself
  person_id TEXT NOT NULL,            -- the identity that stands for its person
  user_id   TEXT NOT NULL DEFAULT '',
  former_of TEXT NOT NULL DEFAULT '', -- an agent's id, if this is its entity for a user id of format 1
  links     TEXT NOT NULL DEFAULT ''  -- ids, with spaces between them
) STRICT;
CREATE INDEX identities_by_person ON identities (person_id);
CREATE INDEX entities_by_id ON entities (id, agent);
CREATE INDEX runs_by_entity ON runs (agent, entity_id, accepted_at);

-- People's tokens. Only a hash of each is kept.
CREATE TABLE tokens (
  id         TEXT PRIMARY KEY,
  agent_id   TEXT NOT NULL,
  entity_id  TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  doc        TEXT NOT NULL
) STRICT;
CREATE INDEX tokens_by_entity ON tokens (entity_id);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

CREATE TABLE revocations (
  subject    TEXT PRIMARY KEY, -- a hash of the entity's id
  revoked_at INTEGER NOT NULL  -- a JWT that was issued until then is refused
) STRICT;

ALTER TABLE sessions ADD COLUMN user_id TEXT NOT NULL DEFAULT '';
UPDATE sessions SET user_id = coalesce(doc ->> 'userId', '');
CREATE INDEX sessions_by_user ON sessions (user_id);

-- What models have been paid for. An agent's rows outlast it.
CREATE TABLE usage (
  day                TEXT NOT NULL,
  agent_id           TEXT NOT NULL,
  person_id          TEXT NOT NULL, -- empty for nobody
  purpose            TEXT NOT NULL,
  provider           TEXT NOT NULL,
  model              TEXT NOT NULL,
  billed             INTEGER NOT NULL, -- 1 if the vendor has reported the cost
  calls              INTEGER NOT NULL,
  input_tokens       INTEGER NOT NULL,
  cached_tokens      INTEGER NOT NULL,
  cache_write_tokens INTEGER NOT NULL,
  output_tokens      INTEGER NOT NULL,
  estimated_tokens   INTEGER NOT NULL,
  cost               INTEGER NOT NULL, -- billionths of a US dollar
  PRIMARY KEY (day, agent_id, person_id, purpose, provider, model, billed)
) STRICT;

-- Format 1 knew the tokens of each turn, but not their models.
INSERT INTO usage
SELECT date(accepted_at / 1000, 'unixepoch'), agents.id, entity_id, 'turn', '', '', 0,
  count(*), sum(input_tokens), sum(cached_tokens), 0, sum(output_tokens), 0, 0
FROM runs JOIN agents ON agents.seq = runs.agent WHERE input_tokens + output_tokens > 0 GROUP BY 1, 2, 3;

-- The last batch that each process has added to usage, so that none is added twice.
CREATE TABLE usage_writers (
  id         TEXT PRIMARY KEY,
  batch      INTEGER NOT NULL,
  written_at INTEGER NOT NULL
) STRICT;

-- The oldest settled requests for approval are dropped.
CREATE INDEX approvals_settled ON approvals (agent, seq) WHERE status <> 'pending';
