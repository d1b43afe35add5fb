//! Copies in an S3 bucket, moved one part at a time.

use std::fs::File;
use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::client::{HttpClient, HttpConnector};
use object_store::path::Path;
use object_store::signer::{SignedUrlOptions, Signer};
use object_store::{ClientOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig};
use reqwest::{Client, Method, redirect};
use secrecy::ExposeSecret;
use tokio::task::spawn_blocking;

use super::CopyName;
use crate::config::Bucket;
use crate::words::{Phrase, phrase};

/// This is the smallest part that S3 takes. Its limit of 10,000 parts then allows 52 GB.
const PART_BYTES: u64 = 5 << 20;
const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// This limits the upload of one part, and each pause in a download.
const ANSWER_WITHIN: Duration = Duration::from_mins(1);
const SHOWN_BYTES: usize = 350;
/// A copy has more than one only if its upload was repeated.
const MAX_VERSIONS: usize = 5;
const SIGNED_FOR: Duration = Duration::from_mins(15);

pub struct BucketClient {
    s3: AmazonS3,
    http: Client,
    settings: Box<Bucket>,
}

#[derive(Debug)]
struct Connector(Client);

impl HttpConnector for Connector {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.0.clone()))
    }
}

impl BucketClient {
    pub fn new(settings: &Bucket) -> Result<Self> {
        let mut client = Client::builder()
            .http1_only()
            .redirect(redirect::Policy::none())
            .user_agent(concat!("octaforms-receiver/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_WITHIN)
            .read_timeout(ANSWER_WITHIN);
        let mut s3 = AmazonS3Builder::new()
            .with_bucket_name(&settings.name)
            .with_region(&settings.region)
            .with_access_key_id(settings.key_id.expose_secret())
            .with_secret_access_key(settings.secret.expose_secret())
            // Not every service supports bulk deletion.
            .with_disable_bulk_delete(true)
            .with_retry(RetryConfig {
                max_retries: 3,
                retry_timeout: ANSWER_WITHIN,
                ..RetryConfig::default()
            });
        if let Some(endpoint) = &settings.endpoint {
            s3 = s3.with_endpoint(endpoint.as_str());
            if endpoint.scheme() == "http" {
                // Clear text must not leave this machine.
                client = client.no_proxy();
            }
        }
        let http = client.build()?;
        Ok(Self {
            s3: s3.with_http_connector(Connector(http.clone())).build()?,
            http,
            settings: Box::new(settings.clone()),
        })
    }

    /// Lists the names directly under the prefix.
    pub async fn list(&self) -> Result<Vec<String>> {
        let listing = self.s3.list_with_delimiter(Some(&self.settings.prefix));
        let objects = listing.await.map_err(|error| self.explain(error))?.objects;
        let names = objects
            .iter()
            .filter_map(|object| object.location.filename());
        Ok(names.map(str::to_owned).collect())
    }

    pub async fn put(&self, name: &CopyName, file: File) -> Result<()> {
        let path = self.path_of(name);
        if file.metadata()?.len() <= PART_BYTES {
            let stored = self.s3.put(&path, read_part(&file).await?.into()).await;
            return stored.map(drop).map_err(|error| self.explain(error));
        }
        let upload = self.s3.put_multipart(&path).await;
        let mut upload = upload.map_err(|error| self.explain(error))?;
        let sent = self.send_parts(&mut *upload, &file).await;
        if sent.is_err() {
            // The first error is the one to report.
            let _ = upload.abort().await;
        }
        sent
    }

    async fn send_parts(&self, upload: &mut dyn MultipartUpload, file: &File) -> Result<()> {
        loop {
            let part = read_part(file).await?;
            if part.is_empty() {
                let completed = upload.complete().await;
                return completed.map(drop).map_err(|error| self.explain(error));
            }
            let sent = upload.put_part(part.into()).await;
            sent.map_err(|error| self.explain(error))?;
        }
    }

    pub async fn get(&self, name: &CopyName, mut into: File) -> Result<()> {
        let explain = |error| self.explain(error);
        let object = self.s3.get(&self.path_of(name)).await.map_err(explain)?;
        let mut chunks = object.into_stream();
        while let Some(chunk) = chunks.try_next().await.map_err(explain)? {
            into = spawn_blocking(move || into.write_all(&chunk).map(|()| into)).await??;
        }
        Ok(())
    }

    /// A bucket with versions only hides what is deleted by name, so each version is deleted.
    pub async fn remove(&self, name: &CopyName) -> Result<()> {
        let path = self.path_of(name);
        for _ in 0..MAX_VERSIONS {
            let version = match self.s3.head(&path).await {
                Ok(object) => object.version,
                Err(object_store::Error::NotFound { .. }) => return Ok(()),
                Err(error) => return Err(self.explain(error)),
            };
            match version {
                Some(version) if self.remove_version(&path, version.clone()).await? => {}
                _ => break,
            }
        }
        match self.s3.delete(&path).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(self.explain(error)),
        }
    }

    /// Returns false if the bucket gives versions but does not have them, as Cloudflare R2 may.
    async fn remove_version(&self, path: &Path, version: String) -> Result<bool> {
        let options = SignedUrlOptions::default().with_query([("versionId", version)]);
        let url = self
            .s3
            .signed_url_opts(Method::DELETE, path, SIGNED_FOR, &options);
        let url = url.await.map_err(|error| self.explain(error))?;
        let response = self.http.delete(url).send().await;
        let response = response.map_err(|error| self.explain(error.without_url()))?;
        match response.status().as_u16() {
            200..300 | 404 => Ok(true),
            400 | 501 => Ok(false),
            status => {
                let body = response.text().await.unwrap_or_default();
                Err(self.explain(anyhow!("HTTP {status}: {body}")))
            }
        }
    }

    fn path_of(&self, name: &CopyName) -> Path {
        self.settings.prefix.clone().join(name.to_string())
    }

    /// Of a refusal's XML only the code and a message about the region are shown, since the rest
    /// repeats the signed request.
    fn explain(&self, error: impl Into<Error>) -> Error {
        let mut cause = error.into().root_cause().to_string();
        for credential in [&self.settings.secret, &self.settings.key_id] {
            cause = cause.replace(credential.expose_secret(), "[hidden]");
        }
        let code = element(&cause, "<Code>").unwrap_or_default();
        let remedy = match code {
            "NoSuchBucket" => phrase!("target-check-bucket"),
            "InvalidAccessKeyId" | "SignatureDoesNotMatch" => phrase!("target-check-key"),
            "AccessDenied" => phrase!("target-check-rights"),
            "RequestTimeTooSkewed" => phrase!("target-check-clock"),
            _ => phrase!("target-check-endpoint"),
        };
        let before_markup = cause.split(['<', '\n']).next().unwrap_or_default();
        let mut shown = format!("{before_markup}{code}");
        let message =
            element(&cause, "<Message>").filter(|text| text.to_lowercase().contains("region"));
        shown.extend(
            message.map(|text| format!(": {}", text.replace("&apos;", "'").replace("&#39;", "'"))),
        );
        shown.extend(element(&cause, "<Region>").map(|region| format!(" ({region})")));
        shown.truncate(shown.floor_char_boundary(SHOWN_BYTES));
        let shown = shown.trim_end_matches([':', ' ']);
        Phrase::quotation(shown).and(remedy).into()
    }
}

fn element<'a>(reply: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = reply.split_once(tag)?;
    rest.split('<').next()
}

/// Returns an empty part at the end of the file.
async fn read_part(file: &File) -> Result<Vec<u8>> {
    let mut limited = file.try_clone()?.take(PART_BYTES);
    let mut part = Vec::with_capacity(PART_BYTES as usize);
    Ok(spawn_blocking(move || limited.read_to_end(&mut part).map(|_| part)).await??)
}
