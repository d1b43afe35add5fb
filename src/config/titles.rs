//! Stored names of clients and forms, as the configuration has them now.

use std::path::Path;
use std::sync::Arc;

use super::{Config, Form};
use crate::problem::Titles;
use crate::support::name::Name;

impl Config {
    /// The form of this name, unless the name has gone to someone other than `client`.
    pub fn form_under(&self, name: &Name, client: Option<&Name>) -> Option<&Arc<Form>> {
        let form = self.forms.get(name);
        form.filter(|form| form.client.as_ref() == client)
    }

    /// The path of the client's file, or else of the main one.
    pub fn file_of_client(&self, client: Option<&Name>) -> String {
        let main = Path::new(&*self.main_file.path);
        let Some(client) = client else {
            return main.display().to_string();
        };
        let file = format!("clients/{}.toml", self.client_name(client));
        main.with_file_name(file).display().to_string()
    }

    pub fn client_title(&self, name: &Name) -> String {
        let title = self.clients.get(name).map(|client| client.title.clone());
        title.unwrap_or_else(|| name.to_string())
    }

    /// Returns a stored name as the configuration spells it, if the client still exists.
    pub fn client_name(&self, stored: &Name) -> Name {
        let client = self.clients.get(stored);
        client.map_or(stored, |client| &client.name).clone()
    }
}

impl Titles for Config {
    fn of_form(&self, name: &Name, clients: &[Name]) -> String {
        let is_meant = |form: &&Arc<Form>| match &form.client {
            Some(client) => clients.contains(client),
            None => !self.clients.is_empty(),
        };
        let form = self.forms.get(name).filter(is_meant);
        with_name(form.and_then(|form| form.title.clone()), name)
    }

    fn of_client(&self, name: &Name) -> String {
        let title = self.clients.get(name).map(|client| client.title.clone());
        with_name(title, &self.client_name(name))
    }
}

/// Shows titles without the names beside them, for where nobody has to type a name.
pub struct TitlesOnly<'a>(pub &'a Config);

impl Titles for TitlesOnly<'_> {
    fn of_form(&self, name: &Name, clients: &[Name]) -> String {
        let config = self.0;
        let owner = config.forms.get(name).and_then(|form| form.client.as_ref());
        match owner {
            Some(owner) if clients.is_empty() => {
                format!("{} ({})", config.form_title(name), self.of_client(owner))
            }
            // The name has gone to another client, and the title is theirs.
            Some(owner) if !clients.contains(owner) => name.to_string(),
            _ => config.form_title(name),
        }
    }

    fn of_client(&self, name: &Name) -> String {
        self.0.client_title(name)
    }
}

/// Commands take the name, so it stays beside the title.
fn with_name(title: Option<String>, name: &Name) -> String {
    let name = name.to_string();
    match title {
        Some(title) if title != name => format!("{title} ({name})"),
        _ => name,
    }
}
