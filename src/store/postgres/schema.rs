//! The tables, which make and migrate themselves. `docs/storage.md` describes them.

use tokio_postgres::{Client, IsolationLevel};

use super::pool::Failure;
use crate::store::record::{FORMAT, newer_format};

/// Each takes the schema from the format that is its index to the next.
const MIGRATIONS: [&str; FORMAT as usize] = [r#"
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
"#];

/// Brings the schema up to date. Returns the database's name and the store's secret.
pub async fn migrate(client: &mut Client) -> Result<(String, Vec<u8>), Failure> {
    let transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await?;
    // Replicas that start together take turns. The number is "croupier" in ASCII.
    transaction.execute("SELECT pg_advisory_xact_lock(7165912507287692658)", &[]).await?;
    let about = "SELECT current_database()::text, current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII'),
                        EXISTS (SELECT FROM pg_class WHERE relname = 'croupier_meta' AND pg_table_is_visible(oid))";
    let about = transaction.query_one(about, &[]).await?;
    if !about.try_get(1)? {
        return Err(Failure::Other("ids may be in any script, so the database's encoding must be UTF8".into()));
    }
    let format: i32 = match about.try_get(2)? {
        true => transaction.query_one("SELECT format FROM croupier_meta", &[]).await?.try_get(0)?,
        false => 0,
    };
    let pending = usize::try_from(format).ok().and_then(|format| MIGRATIONS.get(format..));
    for (migration, reached) in
        pending.ok_or_else(|| Failure::Other(newer_format(format.into())))?.iter().zip(format + 1..)
    {
        transaction.batch_execute(migration).await?;
        if reached == 1 {
            transaction
                .execute("INSERT INTO croupier_meta VALUES (0, $1, '{}')", &[&&rand::random::<[u8; 32]>()[..]])
                .await?;
        }
        transaction.execute("UPDATE croupier_meta SET format = $1", &[&reached]).await?;
    }
    let secret = transaction.query_one("SELECT secret FROM croupier_meta", &[]).await?.try_get(0)?;
    transaction.commit().await?;
    Ok((about.try_get(0)?, secret))
}
