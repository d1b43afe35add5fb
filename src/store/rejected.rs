//! Refused requests, kept so that a mistake can be undone.

use anyhow::Result;
use bytes::Bytes;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::db::connections::Transaction;
use super::origins::{Origin, add_missing};
use crate::problem::{Cause, Misdirection, Reason};
use crate::signature::Signature;
use crate::store::Store;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;

/// The caps on one bucket's unverified requests. Verified ones have none.
const MAX_UNVERIFIED: usize = 1000;
const MAX_UNVERIFIED_BYTES: usize = 16 << 20;
/// Shared out equally, so that junk sent to some forms takes no room from the others.
const MAX_UNVERIFIED_BYTES_IN_ALL: usize = 256 << 20;
/// What a request's headers and explanation are reckoned to take.
const ROW_BYTES: usize = 1024;
/// Each of the sender's four tries has its own header, and a forger may have come first.
pub const MAX_SIGNATURES: usize = 12;

/// Whether a bucket with `count` unverified requests can take another. `bytes` is all their bodies,
/// the new one's too.
pub fn has_room_for_unverified(count: usize, bytes: usize, buckets: usize) -> bool {
    count < MAX_UNVERIFIED && bytes + count * ROW_BYTES <= room_for_unverified(buckets)
}

fn room_for_unverified(buckets: usize) -> usize {
    MAX_UNVERIFIED_BYTES.min(MAX_UNVERIFIED_BYTES_IN_ALL / buckets)
}

#[derive(Clone)]
pub struct RefusedRequest {
    /// As in the URL, configured or not.
    pub form: Name,
    /// The form, or the one name that all unknown forms share.
    pub bucket: Name,
    pub client: Option<Name>,
    pub id: Option<String>,
    pub verified: bool,
    pub at: Timestamp,
    pub reason: Reason,
    pub cause: Cause,
    pub signature: Signature,
    pub body: Bytes,
}

#[derive(Debug, PartialEq)]
pub enum Kept {
    Yes,
    BucketFull,
    /// It or its lead was erased, and must not come back this way.
    Erased,
}

/// Its cause depends on the configuration, and is found when it is shown.
pub struct KeptRequest {
    pub number: i64,
    pub form: Name,
    /// Whose form it came to.
    pub client: Option<Name>,
    pub reason: Reason,
    pub verified: bool,
    /// As of its last check.
    pub misdirection: Option<Misdirection>,
    pub received_at: Timestamp,
    /// Its life counts from this time.
    pub kept_from: Timestamp,
    pub repeats: i64,
    /// Each header that came with this body, and when.
    pub signatures: Vec<KeptHeader>,
    pub body: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct KeptFilter {
    /// As in the URL. Empty for all.
    pub forms: Vec<Name>,
    pub after: i64,
    pub up_to: Option<i64>,
}

impl KeptFilter {
    fn apply(&self, select: &str) -> Sql {
        let query = sql!(select)
            .bind(" WHERE number > ", self.after)
            .filter(" AND number <= ", self.up_to);

        if self.forms.is_empty() {
            return query;
        }
        // `|| ''` prevents a plan that goes through the index on `form` and sorts every match.
        query.then(" AND form || '' IN ").list(&self.forms)
    }
}

/// The kept requests that share a URL, a client and a cause.
pub struct KeptGroup {
    pub form: Name,
    pub client: Option<Name>,
    pub reason: Reason,
    pub verified: bool,
    pub misdirection: Option<Misdirection>,
    pub count: i64,
    /// How many of them came before the time that was asked about.
    pub old: i64,
    pub oldest: Timestamp,
    pub first_number: i64,
    pub last_number: i64,
}

impl KeptGroup {
    pub fn cause(&self) -> Cause {
        Cause::of_kept(self.reason, self.verified)
    }
}

from_row!(KeptGroup {
    form,
    client,
    first_number,
    reason,
    verified,
    misdirection,
    count,
    old,
    oldest,
    last_number
});

pub struct KeptHeader {
    pub at: Timestamp,
    pub signature: Signature,
}

/// A request with the same body as a new one.
struct Known {
    number: i64,
    verified: bool,
    signatures: String,
}

from_row!(Known {
    number,
    verified,
    signatures
});

const SELECT: &str =
    "SELECT number, COALESCE(spelling, form) AS form, client, reason, verified, misdirection,
            received_at, repeats,
            COALESCE(kept_from, received_at) AS kept_from, signatures, body FROM rejected";

impl KeptHeader {
    fn parse(line: &str) -> Option<Self> {
        let (at, header) = line.split_once(' ')?;
        Some(Self {
            at: Timestamp::from_millisecond(at.parse().ok()?).ok()?,
            signature: Signature::parse([header.as_bytes()])?,
        })
    }
}

impl FromRow for KeptRequest {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let headers: String = row.take("signatures")?;
        Ok(Self {
            number: row.take("number")?,
            form: row.take("form")?,
            client: row.take("client")?,
            reason: row.take("reason")?,
            verified: row.take("verified")?,
            misdirection: row.take("misdirection")?,
            received_at: row.take("received_at")?,
            kept_from: row.take("kept_from")?,
            repeats: row.take("repeats")?,
            signatures: headers.lines().filter_map(KeptHeader::parse).collect(),
            body: row.take("body")?,
        })
    }
}

impl Store {
    /// `buckets` is how many share the room for unverified requests.
    pub async fn keep_request(&self, new: &RefusedRequest, buckets: usize) -> Result<Kept> {
        let digest = Sha256::digest(&new.body);
        let line = format!("{} {}\n", new.at.as_millisecond(), new.signature);
        let mut tx = self.begin().await?;
        let erased = "SELECT 1 FROM leads WHERE form = $1 AND id = $2 AND state = 'erased'
                      UNION ALL SELECT 1 FROM removed_requests
                      WHERE digest = $3 AND (is_erased = 1 OR at >= $4)";
        let erased = tx
            .exists(sql!(
                erased,
                &new.form,
                new.id.as_deref().map(str::as_bytes),
                &digest[..],
                new.at
            ))
            .await?;
        let known =
            "SELECT number, verified, signatures FROM rejected WHERE form = $1 AND digest = $2";
        let known: Option<Known> = tx.fetch(sql!(known, &new.form, &digest[..])).await?.pop();
        let full = "SELECT COUNT(*) FROM rejected WHERE bucket = $1 AND verified = 0
                    HAVING COUNT(*) >= $2 OR COALESCE(SUM(size + $5), 0) + $3 > $4";
        let room = room_for_unverified(buckets);
        let full = sql!(
            full,
            &new.bucket,
            MAX_UNVERIFIED,
            new.body.len(),
            room,
            ROW_BYTES
        );

        let kept = if erased {
            Kept::Erased
        } else if let Some(Known {
            number,
            verified,
            mut signatures,
        }) = known
        {
            let first_proof = new.verified && !verified;
            // The same try comes again from the spool if its commit was not seen.
            let is_repeat = !signatures.contains(&line);
            if is_repeat && (first_proof || signatures.lines().count() < MAX_SIGNATURES) {
                signatures.push_str(&line);
            }
            let update =
                "UPDATE rejected SET repeats = repeats + $3, signatures = $2 WHERE number = $1";
            tx.run(sql!(update, number, signatures.as_str(), is_repeat))
                .await?;
            if first_proof {
                let update = "UPDATE rejected SET verified = 1, reason = $2 WHERE number = $1";
                tx.run(sql!(update, number, new.reason.code())).await?;
            }
            Kept::Yes
        } else if !new.verified && tx.exists(full).await? {
            Kept::BucketFull
        } else {
            insert(&mut tx, new, &digest, &line).await?;
            Kept::Yes
        };
        tx.commit().await?;
        Ok(kept)
    }

    /// Oldest first.
    pub async fn kept_requests(
        &self,
        filter: &KeptFilter,
        limit: usize,
    ) -> Result<Vec<KeptRequest>> {
        self.read(filter.apply(SELECT).bind(" ORDER BY number LIMIT ", limit))
            .await
    }

    /// Requests from before `old_before` count as old.
    pub async fn kept_groups(&self, old_before: Option<Timestamp>) -> Result<Vec<KeptGroup>> {
        let query = "SELECT form, client, reason, verified, misdirection, COUNT(*) AS count,
                         MIN(COALESCE(kept_from, received_at)) AS oldest,
                         COUNT(CASE WHEN COALESCE(kept_from, received_at) < $1 THEN 1 END) AS old,
                         MIN(number) AS first_number, MAX(number) AS last_number
                     FROM rejected";
        let grouped =
            " GROUP BY form, reason, verified, misdirection, client ORDER BY form, reason";
        self.read(sql!(query, old_before).then(grouped)).await
    }

    pub async fn kept_request(&self, number: i64) -> Result<Option<KeptRequest>> {
        Ok(self
            .read(sql!(SELECT).bind(" WHERE number = ", number))
            .await?
            .pop())
    }

    /// Records what a later check found.
    pub async fn rediagnose(
        &self,
        number: i64,
        verified: bool,
        reason: Reason,
        cause: &Cause,
        client: Option<&Name>,
    ) -> Result<()> {
        let update =
            "UPDATE rejected SET verified = $2, reason = $3, misdirection = $4, client = $5
                      WHERE number = $1";
        let misdirection = cause.misdirection();
        let update = sql!(
            update,
            number,
            verified,
            reason.code(),
            misdirection,
            client
        );
        self.write(update).await.map(drop)
    }
}

async fn insert(
    tx: &mut Transaction<'_>,
    new: &RefusedRequest,
    digest: &[u8],
    signatures: &str,
) -> Result<()> {
    if new.bucket != Name::unknown_forms() {
        let origin = Origin {
            form: new.bucket.clone(),
            client: new.client.clone(),
        };
        add_missing(tx, [&origin], new.at).await?;
    }
    let insert = "INSERT INTO rejected (form, bucket, client, digest, verified, size, received_at,
                      repeats, reason, misdirection, signatures, body, spelling)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, 1, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING";
    let received_at = date(tx, new).await?;
    let insert = sql!(
        insert,
        &new.form,
        &new.bucket,
        new.client.as_ref(),
        digest,
        new.verified,
        new.body.len(),
        received_at,
        new.reason.code(),
        new.cause.misdirection(),
        signatures,
        &new.body[..],
        &*new.form.to_string()
    );
    tx.run(insert).await.map(drop)
}

/// Dated by a clock that is far behind, a request would expire early. A stranger chooses the time of
/// an unverified one, so that is believed only as far as the store has seen the time go.
async fn date(tx: &mut Transaction<'_>, new: &RefusedRequest) -> Result<Timestamp> {
    let Some(signed_at) = new.signature.signed_long_after(new.at) else {
        return Ok(new.at);
    };
    if new.verified {
        return Ok(signed_at);
    }
    let trusted: Vec<Option<Timestamp>> = tx.fetch(sql!("SELECT trusted_at FROM state")).await?;
    let latest = trusted.into_iter().flatten().fold(new.at, Timestamp::max);
    Ok(signed_at.min(latest))
}
