const OWNED = "connection TEXT NOT NULL REFERENCES links ON DELETE CASCADE";

/** A change to an existing one is a change of the database's format version. */
export const TABLES = `
  CREATE TABLE IF NOT EXISTS whatsapp_keys (
    ${OWNED}, type TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL,
    PRIMARY KEY (connection, type, id)
  ) WITHOUT ROWID;

  -- Without bytes, a row only records that its ciphertext has been dealt with.
  CREATE TABLE IF NOT EXISTS whatsapp_plaintexts (
    ${OWNED}, hash TEXT NOT NULL, bytes BLOB, at INTEGER NOT NULL,
    PRIMARY KEY (connection, hash)
  ) WITHOUT ROWID;

  CREATE TABLE IF NOT EXISTS whatsapp_inbound (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    ${OWNED}, id TEXT NOT NULL, chat TEXT NOT NULL, sender TEXT NOT NULL,
    state TEXT NOT NULL, at INTEGER NOT NULL, stanza TEXT, secret BLOB
  );
  CREATE INDEX IF NOT EXISTS whatsapp_inbound_ids ON whatsapp_inbound (connection, id);
  CREATE INDEX IF NOT EXISTS whatsapp_inbound_open ON whatsapp_inbound (connection)
    WHERE state = 'arrived';

  CREATE TABLE IF NOT EXISTS whatsapp_sent (
    ${OWNED}, id TEXT NOT NULL, chat TEXT NOT NULL, at INTEGER NOT NULL, message BLOB, verdict TEXT,
    PRIMARY KEY (connection, id)
  ) WITHOUT ROWID;

  CREATE TABLE IF NOT EXISTS whatsapp_chats (
    ${OWNED}, jid TEXT NOT NULL,
    has_written INTEGER NOT NULL DEFAULT 0, timer INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (connection, jid)
  ) WITHOUT ROWID;

  CREATE TABLE IF NOT EXISTS whatsapp_contacts (
    ${OWNED}, jid TEXT NOT NULL, saved TEXT, own TEXT,
    PRIMARY KEY (connection, jid)
  ) WITHOUT ROWID;
`;
