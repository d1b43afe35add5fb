//! Each type of destination, against a mock of its contract.

mod bad_replies;
mod chats;
mod crms;
pub mod email;
mod generic;
mod graph;
mod mail_look;
mod mail_replies;
mod replies;
mod sheets;
mod teams_and_sms;
