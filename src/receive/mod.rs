//! From a request to a 200: `route` takes it, `verify` checks its signature, `dedupe` knows the ids
//! that came lately, and `writer` has the lead on disk before the answer.

mod body;
mod dedupe;
pub mod intake;
mod limits;
pub mod proof;
mod refusal;
mod route;
mod signed;
mod spooler;
pub mod verify;
mod writer;

pub use self::route::Receiver;
