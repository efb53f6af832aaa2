-- `person` is empty for a skill that the agent has for everyone.
CREATE TABLE skills (
  seq INTEGER PRIMARY KEY,
  agent TEXT NOT NULL,
  person TEXT NOT NULL,
  name TEXT NOT NULL,
  description TEXT NOT NULL,
  instructions TEXT NOT NULL,
  UNIQUE (agent, person, name)
);

-- `text` is null for a file that is not text.
CREATE TABLE skill_files (
  skill INTEGER NOT NULL REFERENCES skills ON DELETE CASCADE,
  path TEXT NOT NULL,
  length INTEGER NOT NULL,
  text TEXT,
  UNIQUE (skill, path)
);

-- Where both records have a skill of one name, both are kept.
CREATE TRIGGER merge_skills AFTER UPDATE OF merged_into ON people BEGIN
  UPDATE OR IGNORE skills SET person = new.merged_into WHERE person = new.id;
  UPDATE OR IGNORE skills SET person = new.merged_into, name = rtrim(substr(name, 1, 50), '-') || '-' || seq
  WHERE person = new.id;
END;
