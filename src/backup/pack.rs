//! The format of a copy: SQLite's file in gzip, inside age if there is a key. All functions block.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::iter;

use age::{DecryptError, Decryptor, Encryptor};
use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::Identities;
use crate::config::Recipient;
use crate::words::{Phrase, phrase};

const AGE: &[u8] = b"age-encryption.org/";
const GZIP: &[u8] = b"\x1f\x8b";
const SQLITE: &[u8] = b"SQLite format 3\0";
const BUFFER_BYTES: usize = 1 << 16;

type Reader<'a> = Box<dyn Read + 'a>;

pub fn pack(from: impl Read, to: impl Write, encrypt_to: Option<&Recipient>) -> Result<()> {
    match encrypt_to {
        Some(recipient) => {
            let encryptor = Encryptor::with_recipients(iter::once(&**recipient as _))?;
            let encrypted = compress(from, encryptor.wrap_output(to)?)?;
            encrypted.finish()?.flush()?;
        }
        None => compress(from, to)?.flush()?,
    }
    Ok(())
}

fn compress<W: Write>(from: impl Read, to: W) -> io::Result<W> {
    let mut encoder = GzEncoder::new(to, Compression::default());
    io::copy(
        &mut BufReader::with_capacity(BUFFER_BYTES, from),
        &mut encoder,
    )?;
    encoder.finish()
}

/// Writes SQLite's file, whichever of the layers are around it. An error calls the input "it", and
/// leaves what was written unfit for use.
pub fn unpack(from: impl Read, mut to: impl Write, identities: Option<&Identities>) -> Result<()> {
    let mut reader: Reader<'_> = Box::new(from);
    if begins_with(&mut reader, AGE)? {
        reader = decrypt(reader, identities)?;
    }
    if begins_with(&mut reader, GZIP)? {
        reader = Box::new(MultiGzDecoder::new(reader));
    }
    ensure!(
        begins_with(&mut reader, SQLITE)?,
        phrase!("unpack-no-store")
    );
    // `io::copy` would not tell a bad copy from a full disk.
    let cannot_write = |error| phrase!("unpack-cannot-write", error = Phrase::quotation(error));
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, reader);
    loop {
        let bytes = reader.fill_buf().map_err(cannot_read)?;
        let length = bytes.len();
        if length == 0 {
            return Ok(to.flush().map_err(cannot_write)?);
        }
        to.write_all(bytes).map_err(cannot_write)?;
        reader.consume(length);
    }
}

/// Checks the first bytes, and leaves them in the reader.
fn begins_with(reader: &mut Reader<'_>, magic: &[u8]) -> Result<bool, Phrase> {
    let mut start = Vec::new();
    let mut limited = reader.take(magic.len() as u64);
    limited.read_to_end(&mut start).map_err(cannot_read)?;
    let is_match = start == magic;
    let rest = std::mem::replace(reader, Box::new(io::empty()));
    *reader = Box::new(Cursor::new(start).chain(rest));
    Ok(is_match)
}

fn decrypt<'a>(from: Reader<'a>, identities: Option<&Identities>) -> Result<Reader<'a>, Phrase> {
    let identities = identities.ok_or(phrase!("unpack-needs-key"))?;
    let decrypted = Decryptor::new_buffered(BufReader::new(from))
        .and_then(|decryptor| decryptor.decrypt(identities.iter()));
    match decrypted {
        Ok(reader) => Ok(Box::new(reader)),
        Err(DecryptError::NoMatchingKeys) => Err(phrase!("unpack-wrong-key")),
        Err(DecryptError::Io(error)) => Err(cannot_read(error)),
        Err(error) => Err(phrase!(
            "unpack-not-whole",
            error = Phrase::quotation(error)
        )),
    }
}

/// An error with no system code comes from a decoder, so the copy is damaged.
fn cannot_read(error: io::Error) -> Phrase {
    match error.raw_os_error() {
        Some(_) => phrase!("unpack-cannot-read", error = Phrase::quotation(error)),
        None => phrase!("unpack-not-whole", error = Phrase::quotation(error)),
    }
}
