//! Reading the configuration.

mod backup_settings;
mod client_files;
mod loading;
mod mistakes;
