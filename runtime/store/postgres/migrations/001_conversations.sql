-- Names and content are bytea, because text can hold neither a NUL nor bytes that
-- are not in the database's encoding.

-- No index covers a column that an append changes, so appends update rows in place.
CREATE TABLE agentica_conversations (
	key     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	owner   bytea NOT NULL,
	id      bytea NOT NULL,
	title   bytea NOT NULL,
	length  integer NOT NULL,
	updated timestamptz NOT NULL DEFAULT clock_timestamp(),
	UNIQUE (owner, id)
) WITH (fillfactor = 80);

CREATE TABLE agentica_entries (
	conversation bigint NOT NULL REFERENCES agentica_conversations ON DELETE CASCADE,
	position     integer NOT NULL,
	entry        bytea NOT NULL, -- JSON
	PRIMARY KEY (conversation, position)
);

CREATE TABLE agentica_artifacts (
	conversation bigint NOT NULL REFERENCES agentica_conversations ON DELETE CASCADE,
	name         bytea NOT NULL,
	data         bytea NOT NULL,
	PRIMARY KEY (conversation, name)
);
