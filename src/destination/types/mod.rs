//! A file or a folder for each type of destination.

pub mod command;
pub mod discord;
pub mod email;
pub mod file;
pub mod http;
pub mod hubspot;
pub mod log;
pub mod pipedrive;
pub mod sheets;
pub mod slack;
pub mod smsapi;
pub mod teams;
pub mod telegram;
