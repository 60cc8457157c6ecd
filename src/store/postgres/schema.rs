//! The tables, which make and migrate themselves. `docs/storage.md` describes them.

use std::{collections::BTreeSet, time::Duration};

use tokio_postgres::{Client, IsolationLevel};

use super::{failure::Failure, upgrade};
use crate::{
    format::FORMAT,
    store::{progress::Progress, too_new},
};

struct Migration {
    sql: &'static str,
    /// The oldest schema whose releases can go on serving beside this one.
    oldest_schema: i32,
}

/// Each takes the schema from the number that is its index to the next.
const MIGRATIONS: [Migration; 4] = [
    Migration { sql: SCHEMA_1, oldest_schema: 1 },
    Migration { sql: SCHEMA_2, oldest_schema: 2 },
    Migration { sql: SCHEMA_3, oldest_schema: 3 },
    Migration { sql: SCHEMA_4, oldest_schema: 3 },
];

/// A migration from an earlier schema than this leaves something to be filled in from each game.
const DESCRIBES_GAMES: usize = 3;

const SCHEMA_1: &str = r#"
    CREATE TABLE croupier_meta (format int4 NOT NULL, secret bytea NOT NULL, resumptions int8[] NOT NULL);
    CREATE TABLE croupier_games (
        serial int8 PRIMARY KEY,
        id text COLLATE "C" NOT NULL UNIQUE,
        game text NOT NULL,
        version int4 NOT NULL,
        updated int8 NOT NULL,
        phase text NOT NULL,
        over bool NOT NULL,
        changed int8 NOT NULL,
        wake int8,
        players bytea NOT NULL,
        seated text[] NOT NULL
    ) WITH (fillfactor = 50);
    CREATE INDEX ON croupier_games (wake) WHERE wake IS NOT NULL;
    CREATE INDEX ON croupier_games (over, changed) WHERE wake IS NULL;
    CREATE INDEX ON croupier_games USING gin (seated);
    CREATE TABLE croupier_log (game int8, version int4, record bytea NOT NULL, PRIMARY KEY (game, version));

    -- A trigger sees records committed while the delete waited for its row, and costs a move nothing.
    CREATE FUNCTION croupier_forget() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        DELETE FROM croupier_log WHERE game = OLD.serial;
        PERFORM pg_notify('croupier', E'\n-' || OLD.id);
        RETURN NULL;
    END $$;
    CREATE TRIGGER forget AFTER DELETE ON croupier_games FOR EACH ROW EXECUTE FUNCTION croupier_forget();
"#;

/// The new names also stop any replica of release 1 that is still running, before it meets a record in format 2.
const SCHEMA_2: &str = r#"
    -- A table that is published for logical replication cannot be updated without a key.
    ALTER TABLE croupier_meta DROP resumptions, ADD only_row bool PRIMARY KEY DEFAULT true CHECK (only_row),
        ADD schema int4, ADD oldest_schema int4, ADD alive int8, ADD outages bytea NOT NULL DEFAULT '';
    -- Release 1 kept no account of when it was serving, so its last change is the last sign of life.
    UPDATE croupier_meta SET alive = (SELECT max(updated) FROM croupier_games);
    ALTER TABLE croupier_games RENAME updated TO updated_at;
    ALTER TABLE croupier_games RENAME players TO roster;
    ALTER TABLE croupier_games RENAME seated TO terms;
    DROP INDEX croupier_games_wake_idx, croupier_games_over_changed_idx, croupier_games_seated_idx;
    CREATE INDEX croupier_games_by_wake ON croupier_games (wake, serial) WHERE wake IS NOT NULL;
    CREATE INDEX croupier_games_by_age ON croupier_games (over, changed, serial) WHERE wake IS NULL;

    CREATE TABLE croupier_listings (term text COLLATE "C", id text COLLATE "C", PRIMARY KEY (term, id));
    INSERT INTO croupier_listings SELECT unnest(terms), id FROM croupier_games ON CONFLICT DO NOTHING;
    -- It is called only when seats change. As a trigger on updates, it would cost every move.
    CREATE FUNCTION croupier_relist(game text, before text[], after text[]) RETURNS bool
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE listed text;
    BEGIN
        FOREACH listed IN ARRAY coalesce(before, '{}') LOOP
            DELETE FROM croupier_listings WHERE term = listed AND id = game;
        END LOOP;
        INSERT INTO croupier_listings (term, id) SELECT unnest(after), game ON CONFLICT DO NOTHING;
        RETURN true;
    END $$;
    CREATE OR REPLACE FUNCTION croupier_forget() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        DELETE FROM croupier_log WHERE game = OLD.serial;
        PERFORM croupier_relist(OLD.id, OLD.terms, '{}'), pg_notify('croupier', E'\n-' || OLD.id);
        RETURN NULL;
    END $$;
"#;

/// An earlier replica would end games without results, so the new name in `croupier_meta` stops any that is running.
const SCHEMA_3: &str = r#"
    ALTER TABLE croupier_meta RENAME alive TO alive_at;
    ALTER TABLE croupier_games ADD status bytea NOT NULL DEFAULT '';

    ALTER TABLE croupier_listings DROP CONSTRAINT croupier_listings_pkey,
        ADD finished bool NOT NULL DEFAULT false, ADD departed bool NOT NULL DEFAULT false;
    TRUNCATE croupier_listings;
    ALTER TABLE croupier_listings ADD PRIMARY KEY (term, finished, id);
    INSERT INTO croupier_listings SELECT unnest(terms || ''::text), id, over FROM croupier_games ON CONFLICT DO NOTHING;
    CREATE INDEX croupier_listings_of_departed ON croupier_listings (id) WHERE departed;
    -- It names the whole key. Given a list of values for any part, the planner may read through all of a term.
    CREATE FUNCTION croupier_unlist(game text, terms text[], ended bool) RETURNS void
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE listed text;
    BEGIN
        FOREACH listed IN ARRAY terms || ''::text LOOP
            DELETE FROM croupier_listings WHERE term = listed AND finished = ended AND id = game;
        END LOOP;
    END $$;
    DROP FUNCTION croupier_relist;
    CREATE FUNCTION croupier_relist(game text, before text[], after text[], ended bool) RETURNS bool
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        IF before IS NOT NULL THEN
            PERFORM croupier_unlist(game, before, false);
        END IF;
        IF ended THEN
            UPDATE croupier_listings SET finished = true WHERE departed AND id = game;
        END IF;
        INSERT INTO croupier_listings (term, id, finished, departed)
        SELECT DISTINCT listed, game, ended, listed <> '' AND listed <> ALL (after) FROM unnest(before || after || ''::text) AS listed
        ON CONFLICT (term, finished, id) DO UPDATE SET departed = excluded.departed;
        RETURN true;
    END $$;
    CREATE OR REPLACE FUNCTION croupier_forget() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        DELETE FROM croupier_log WHERE game = OLD.serial;
        DELETE FROM croupier_listings WHERE departed AND id = OLD.id;
        PERFORM croupier_unlist(OLD.id, OLD.terms, OLD.over), pg_notify('croupier', E'\n-' || OLD.id);
        RETURN NULL;
    END $$;

    -- A result is numbered only once it has been committed, so none can turn up behind a reader, and
    -- a game that is slow to end holds up no other.
    CREATE TABLE croupier_endings (ended int8, game int8, result bytea NOT NULL, PRIMARY KEY (ended, game));
    CREATE TABLE croupier_results (number int8 PRIMARY KEY, token int8 NOT NULL, ended int8 NOT NULL, result bytea NOT NULL);
    INSERT INTO croupier_results VALUES (0, uuid_hash_extended(gen_random_uuid(), 0), 0, '');
    CREATE FUNCTION croupier_number_results(most int8) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        IF EXISTS (SELECT FROM croupier_endings) THEN
            PERFORM pg_advisory_xact_lock(7165912507287692659);
            WITH taken AS (
                DELETE FROM croupier_endings
                WHERE ctid = ANY (ARRAY(SELECT ctid FROM croupier_endings ORDER BY ended, game LIMIT most)) RETURNING *
            )
            INSERT INTO croupier_results
            SELECT (SELECT max(number) FROM croupier_results) + row_number() OVER (ORDER BY ended, game),
                   uuid_hash_extended(gen_random_uuid(), 0), ended, result
            FROM taken;
        END IF;
    END $$;
    CREATE FUNCTION croupier_drop_results(until int8, most int8) RETURNS bool
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE marker int8; last int8;
    BEGIN
        IF NOT pg_try_advisory_xact_lock(7165912507287692660) THEN
            RETURN false;
        END IF;
        SELECT min(number), least(max(number), min(number) + most) INTO marker, last FROM croupier_results;
        last := coalesce((SELECT min(number) - 1 FROM croupier_results WHERE number > marker AND number <= last AND ended > until), last);
        IF last > marker THEN
            DELETE FROM croupier_results WHERE number < last;
            UPDATE croupier_results SET result = '' WHERE number = last;
        END IF;
        RETURN last > marker;
    END $$;
"#;

const SCHEMA_4: &str = r#"
    ALTER TABLE croupier_games ADD start_key bytea;
    CREATE TABLE croupier_past_starts (key bytea PRIMARY KEY, ended int8 NOT NULL);
    CREATE INDEX croupier_past_starts_by_age ON croupier_past_starts (ended);
    -- A statement does not see a deletion that is committed while it runs, but a function does. The statement is then run again.
    CREATE FUNCTION croupier_check_start(start bytea) RETURNS bool LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
        IF EXISTS (SELECT FROM croupier_past_starts WHERE key = start) THEN
            RAISE serialization_failure USING MESSAGE = 'a game was deleted while it was being started again';
        END IF;
        RETURN true;
    END $$;
"#;

/// The tables hold every hidden card, and some hosts grant each new table to the roles that serve their web
/// API. This finds the grants that came that way; what an operator has granted to other roles is left out.
const DEFAULT_GRANTS: &str = "
    SELECT DISTINCT class.oid::regclass::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class AS class JOIN pg_default_acl ON defaclrole = relowner AND defaclnamespace IN (0, relnamespace),
         aclexplode(defaclacl) AS offered JOIN LATERAL aclexplode(relacl) AS held USING (grantee)
    WHERE relname LIKE 'croupier\\_%' AND relkind = 'r' AND pg_table_is_visible(class.oid)
      AND defaclobjtype = 'r' AND grantee NOT IN (relowner, (SELECT oid FROM pg_roles WHERE rolname = current_user))";

/// The database rolls back a replica that falls silent, so that it cannot keep the others out for good. Otherwise
/// a migration may take as long as it needs. Only PostgreSQL 17 and later have a `transaction_timeout`.
pub const PATIENCE: &str = "
    SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL tcp_user_timeout = '10s';
    SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;
    SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'";
const REPORT_EVERY: Duration = Duration::from_secs(5);

/// Brings the schema up to date, all at once or not at all. Returns the database's name and the store's secret.
pub async fn migrate(client: &mut Client) -> Result<(String, Vec<u8>), Failure> {
    let report = async {
        loop {
            tokio::time::sleep(REPORT_EVERY).await;
            tracing::warn!(
                "start-up is waiting for the database: for a migration, this replica's or another's, or for a lock"
            );
        }
    };
    tokio::select! {
        outcome = migrate_in_one_transaction(client) => outcome,
        never = report => never,
    }
}

async fn migrate_in_one_transaction(client: &mut Client) -> Result<(String, Vec<u8>), Failure> {
    let transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await?;
    transaction.batch_execute(PATIENCE).await?;
    let about = bring_up_to_date(transaction.client()).await?;
    transaction.commit().await?;
    Ok(about)
}

/// Within the caller's transaction.
pub async fn bring_up_to_date(transaction: &Client) -> Result<(String, Vec<u8>), Failure> {
    let about = "SELECT current_database()::text, current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')";
    let about = transaction.query_one(about, &[]).await?;
    if !about.try_get(1)? {
        return Err(Failure::Other("ids may be in any script, so the database's encoding must be UTF8".into()));
    }
    // The read is rolled back, since its lock on the table would hold up a replica that is about to alter it.
    transaction.batch_execute("SAVEPOINT look").await?;
    let mut found = present_schema(transaction).await?;
    if found < MIGRATIONS.len() {
        // Replicas that start together take turns. The number is "croupier" in ASCII.
        transaction.batch_execute("ROLLBACK TO look; SELECT pg_advisory_xact_lock(7165912507287692658)").await?;
        found = present_schema(transaction).await?;
    }
    let pending = MIGRATIONS.get(found..).unwrap_or_default();
    let has_games = (1..DESCRIBES_GAMES).contains(&found);
    let progress = if has_games { Some(Progress::begin(count_games(transaction).await?)) } else { None };
    for migration in pending {
        transaction.batch_execute(migration.sql).await?;
    }
    if found == 0 {
        let first_row = "INSERT INTO croupier_meta (format, secret) VALUES (0, $1)";
        transaction.execute(first_row, &[&&rand::random::<[u8; 32]>()[..]]).await?;
    }
    if let Some(progress) = progress {
        upgrade::describe_games(transaction, found, progress).await?;
    }
    if let Some(last) = pending.last() {
        let numbers = "UPDATE croupier_meta SET format = $1, schema = $2, oldest_schema = $3";
        transaction.execute(numbers, &[&i32::from(FORMAT), &(MIGRATIONS.len() as i32), &last.oldest_schema]).await?;
    }
    mind_default_grants(transaction, !pending.is_empty()).await?;
    let secret = transaction.query_one("SELECT secret FROM croupier_meta", &[]).await?.try_get(0)?;
    Ok((about.try_get(0)?, secret))
}

/// A migration revokes the default grants. Restoring a dump makes the tables anew, with those grants again, but they
/// cannot then be told from an operator's own, and are only warned of.
async fn mind_default_grants(transaction: &Client, revoke: bool) -> Result<(), Failure> {
    let mut holders = BTreeSet::new();
    for grant in transaction.query(DEFAULT_GRANTS, &[]).await? {
        // PostgreSQL has quoted both names.
        let (table, role): (&str, String) = (grant.try_get(0)?, grant.try_get(1)?);
        if revoke {
            transaction.batch_execute(&format!("REVOKE ALL ON {table} FROM {role}")).await?;
        } else {
            holders.insert(role);
        }
    }
    if !holders.is_empty() {
        tracing::warn!(
            roles = Vec::from_iter(holders).join(", "),
            "these roles hold the schema's default grants on the croupier_ tables, which have every hidden card; revoke them"
        );
    }
    Ok(())
}

/// A later schema than this release's is accepted, if its `oldest_schema` allows this one.
pub async fn present_schema(transaction: &Client) -> Result<usize, Failure> {
    let exists = "SELECT EXISTS (SELECT FROM pg_class WHERE relname = 'croupier_meta' AND pg_table_is_visible(oid))";
    if !transaction.query_one(exists, &[]).await?.try_get(0)? {
        return Ok(0);
    }
    // Schema 1 has neither column.
    let numbers = "SELECT format, coalesce((to_jsonb(meta) ->> 'schema')::int4, 1),
                          coalesce((to_jsonb(meta) ->> 'oldest_schema')::int4, 1) FROM croupier_meta AS meta";
    let numbers = transaction.query_one(numbers, &[]).await?;
    let (format, schema, oldest): (i32, i32, i32) = (numbers.try_get(0)?, numbers.try_get(1)?, numbers.try_get(2)?);
    if format > FORMAT.into() {
        return Err(Failure::Other(too_new("format", format.into(), FORMAT.into())));
    }
    if oldest > MIGRATIONS.len() as i32 {
        return Err(Failure::Other(too_new("schema", schema.into(), MIGRATIONS.len() as i64)));
    }
    Ok(schema.max(1) as usize)
}

pub async fn count_games(transaction: &Client) -> Result<usize, Failure> {
    Ok(transaction.query_one("SELECT count(*) FROM croupier_games", &[]).await?.try_get::<_, i64>(0)? as usize)
}
