//! What a server notices of its store and of itself.

mod evidence;
mod stops;
mod storage_faults;
