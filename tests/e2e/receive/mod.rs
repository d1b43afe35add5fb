//! From a request to a 200.

mod connections;
mod heavy;
mod protocol;
mod proxies;
mod receiving;
