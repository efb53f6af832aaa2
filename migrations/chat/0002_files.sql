-- The bytes are in R2. A row is written before them and deleted after them, so none is orphaned.
-- An id is never used again, since the transcript may still name it.
CREATE TABLE files (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  mime TEXT NOT NULL,
  agent TEXT,
  heard INTEGER NOT NULL,
  -- The message that carried it, and what its channel needs to fetch it.
  person TEXT,
  ref TEXT,
  attachment TEXT,
  tries INTEGER NOT NULL DEFAULT 0,
  -- Null until the bytes are stored.
  size INTEGER,
  -- The inbox event whose reply it is to go with.
  answers INTEGER,
  caption TEXT,
  doomed INTEGER
);
CREATE INDEX files_heard ON files (heard);
CREATE INDEX files_ref ON files (ref) WHERE ref IS NOT NULL;
CREATE INDEX files_answers ON files (answers) WHERE answers IS NOT NULL;
CREATE INDEX files_doomed ON files (doomed) WHERE doomed IS NOT NULL;
