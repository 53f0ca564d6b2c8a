CREATE TABLE first_settings (
  name text PRIMARY KEY,
  value text NOT NULL
);
CREATE TRIGGER guard_updates BEFORE UPDATE ON first_settings EXECUTE FUNCTION refuse_change();
CREATE TRIGGER guard_deletes BEFORE DELETE OR TRUNCATE ON first_settings EXECUTE FUNCTION refuse_change();
