-- A person who proves to be another keeps their row, which then points at the one that remains.
CREATE TABLE people (
  id TEXT PRIMARY KEY,
  name TEXT,
  standing TEXT NOT NULL,
  timezone TEXT,
  busy_until INTEGER NOT NULL DEFAULT 0,
  merged_into TEXT
);

CREATE TABLE addresses (
  channel TEXT NOT NULL,
  address TEXT NOT NULL,
  person TEXT NOT NULL,
  PRIMARY KEY (channel, address)
) WITHOUT ROWID;
CREATE INDEX addresses_person ON addresses (person);

-- Allowlist entries that wait for a country (`address` is null) or for the channel's look-up.
CREATE TABLE unsettled (
  seq INTEGER PRIMARY KEY,
  connection TEXT NOT NULL,
  typed TEXT NOT NULL,
  standing TEXT NOT NULL,
  address TEXT
);

CREATE TABLE chats (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  connection TEXT NOT NULL,
  kind TEXT NOT NULL,
  address TEXT NOT NULL,
  person TEXT,
  parent TEXT,
  title TEXT,
  agent TEXT,
  allowed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX chats_person ON chats (person);

-- Events dated up to `moved_at` still go to `former`, which alone can recognise their repeats.
CREATE TABLE aliases (
  connection TEXT NOT NULL,
  address TEXT NOT NULL,
  chat TEXT NOT NULL,
  former TEXT,
  moved_at INTEGER,
  PRIMARY KEY (connection, address)
) WITHOUT ROWID;

CREATE TRIGGER merge_chats AFTER UPDATE OF merged_into ON people BEGIN
  UPDATE chats SET person = new.merged_into WHERE person = new.id;
END;

CREATE TABLE decisions (
  seq INTEGER PRIMARY KEY,
  event TEXT NOT NULL UNIQUE,
  at INTEGER NOT NULL,
  connection TEXT NOT NULL,
  chat TEXT NOT NULL,
  sender TEXT,
  reason TEXT NOT NULL
);

-- `chat` is chosen once, so that a retry cannot reach the owner twice. `text` is null once it has.
CREATE TABLE alerts (
  topic TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  quiet_until INTEGER NOT NULL,
  chat TEXT,
  text TEXT
) WITHOUT ROWID;

CREATE TABLE spending (
  day TEXT NOT NULL,
  scope TEXT NOT NULL,
  tokens INTEGER NOT NULL,
  cached INTEGER NOT NULL,
  calls INTEGER NOT NULL,
  PRIMARY KEY (day, scope)
) WITHOUT ROWID;
