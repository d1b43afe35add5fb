//! From a request to a 200: `route` takes it, `verify` checks its signature, `dedupe` decides
//! whether it is new, and `writer` has the lead on disk before the answer. `refusals` has the rest.

mod body;
mod dedupe;
pub mod proof;
mod refusals;
mod route;
pub mod verify;
pub mod writer;

pub use self::route::Receiver;
