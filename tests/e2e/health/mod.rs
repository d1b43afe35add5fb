//! What a server notices of its store and of itself.

mod evidence;
mod storage_faults;
